package dev.memwake;

import java.lang.reflect.Proxy;
import java.util.Objects;

/**
 * Catches calls on objects that have been released.
 *
 * <pre>{@code
 * Cursor cursor = Zombies.track(Cursor.class, realCursor);
 * cursor.close();
 * cursor.next(); // throws a MemoryError that says where it was made and where it was closed
 * }</pre>
 *
 * <p>A tracked object passes every call to the real one, and every exception back, until {@code
 * close()} or {@link #release}. Then it lets the real object go and becomes a zombie. A zombie
 * still answers {@code toString}, {@code equals}, {@code hashCode}, {@code close()} and questions
 * such as {@code isClosed()} and {@code isOpen()}. Any other call is recorded for Flight Recorder
 * and throws a {@link MemoryError}. An object that is never released is recorded as a leak.
 */
public final class Zombies {
  private Zombies() {}

  /**
   * Returns a stand-in for an object, which the program must use in its place.
   *
   * @throws IllegalArgumentException if the type is not an interface, or is sealed
   */
  public static <T> T track(Class<T> type, T real) {
    Objects.requireNonNull(real, "real");
    if (!type.isInterface() || type.isSealed()) {
      throw new IllegalArgumentException(
          type.getName()
              + " is not an open interface. The agent's zombies= option tracks classes.");
    }
    ZombieHandler handler = new ZombieHandler(type.cast(real));
    Object standIn = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    handler.admit(standIn);
    return type.cast(standIn);
  }

  /**
   * Makes a tracked object a zombie, with no call to the real one. A second release does nothing.
   *
   * @throws IllegalArgumentException if the object did not come from {@link #track}
   */
  public static void release(Object tracked) {
    ZombieHandler handler = ZombieHandler.of(Objects.requireNonNull(tracked, "tracked"));
    if (handler == null) {
      throw new IllegalArgumentException(
          "This " + tracked.getClass().getName() + " did not come from Zombies.track");
    }
    handler.release(tracked);
  }
}

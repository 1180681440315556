package programs.memory;

import java.lang.reflect.Field;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Unsafe;

/** What the programs that use raw memory share. */
public final class Raw {
  public static final Unsafe UNSAFE = find();

  private Raw() {}

  /** Collects, and gives the reference handler and the cleaners time to run. */
  public static void collect() {
    for (int round = 0; round < 2; round++) {
      System.gc();
      LockSupport.parkNanos(200_000_000);
    }
  }

  public static void require(boolean condition, String what) {
    if (!condition) {
      throw new IllegalStateException("Expected that " + what);
    }
  }

  private static Unsafe find() {
    try {
      Field instance = Unsafe.class.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      return (Unsafe) instance.get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}

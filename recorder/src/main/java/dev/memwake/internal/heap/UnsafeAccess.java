package dev.memwake.internal.heap;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the methods of an {@code Unsafe}. The library has only {@code sun.misc.Unsafe}. The agent
 * hooks that, so it goes to the JDK's internal one, below its own hooks.
 */
public final class UnsafeAccess {
  private static volatile MethodHandles.@Nullable Lookup trusted;

  private UnsafeAccess() {}

  /** Switches to the JDK's internal {@code Unsafe}, before any memory is allocated. */
  public static NativeMemory useInternal(MethodHandles.Lookup trustedLookup) {
    trusted = trustedLookup;
    return UnsafeSpan::allocate;
  }

  /** The method behind one that the agent hooks, such as {@code allocateMemory}. */
  static MethodHandle unhooked(String name, Class<?> result, Class<?>... parameters) {
    return method(trusted == null ? name : name + "0", result, parameters);
  }

  /** The agent's access to every member of every class. It must never reach the application. */
  public static MethodHandles.Lookup lookup() {
    return Objects.requireNonNull(trusted);
  }

  /** Reaches every member of every class. Null without the agent. */
  public static MethodHandles.@Nullable Lookup trustedLookup() {
    return trusted;
  }

  /** A method that is bound to its {@code Unsafe}. */
  public static MethodHandle method(String name, Class<?> result, Class<?>... parameters) {
    MethodHandles.Lookup lookup = trusted;
    MethodType type = MethodType.methodType(result, parameters);
    try {
      if (lookup != null) {
        Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
        Object instance = lookup.findStaticVarHandle(unsafe, "theUnsafe", unsafe).get();
        return lookup.bind(instance, name, type);
      }
      Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      return MethodHandles.publicLookup().bind(instance.get(null), name, type);
    } catch (ReflectiveOperationException e) {
      throw new UnsupportedOperationException(
          "Native memory needs Unsafe on this JDK: run with --add-modules jdk.unsupported", e);
    }
  }

  /** Passes on what a method handle threw. It is for those that have no checked exception. */
  public static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }
}

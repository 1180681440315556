package benchmarks;

import static java.lang.invoke.MethodType.methodType;
import static programs.memory.Raw.UNSAFE;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Calls {@code Unsafe} in a way that gets no tag. */
final class Indirect {
  private static final MethodHandle ALLOCATE =
      bind("allocateMemory", methodType(long.class, long.class));
  private static final MethodHandle FREE = bind("freeMemory", methodType(void.class, long.class));

  private Indirect() {}

  static long allocate(long size) {
    try {
      return (long) ALLOCATE.invokeExact(size);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  static void free(long address) {
    try {
      FREE.invokeExact(address);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static MethodHandle bind(String name, MethodType type) {
    try {
      return MethodHandles.lookup().bind(UNSAFE, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}

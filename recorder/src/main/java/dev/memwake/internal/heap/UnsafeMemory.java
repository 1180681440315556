package dev.memwake.internal.heap;

import static dev.memwake.internal.heap.UnsafeAccess.method;
import static dev.memwake.internal.heap.UnsafeAccess.unchecked;
import static dev.memwake.internal.heap.UnsafeAccess.unhooked;

import java.lang.invoke.MethodHandle;

/**
 * Untracked memory through {@code Unsafe}. The handles are constants, so the JIT compiles them
 * away.
 */
public final class UnsafeMemory {
  private static final MethodHandle ALLOCATE = unhooked("allocateMemory", long.class, long.class);
  private static final MethodHandle FREE = unhooked("freeMemory", void.class, long.class);
  private static final MethodHandle GET_BYTE = method("getByte", byte.class, long.class);
  private static final MethodHandle GET_SHORT = method("getShort", short.class, long.class);
  private static final MethodHandle GET_LONG = method("getLong", long.class, long.class);
  private static final MethodHandle SET =
      method("setMemory", void.class, long.class, long.class, byte.class);

  /** Linking a handle takes milliseconds, so those that most programs never need wait here. */
  private static final class Moves {
    static final MethodHandle REALLOCATE =
        unhooked("reallocateMemory", long.class, long.class, long.class);
    static final MethodHandle COPY =
        method("copyMemory", void.class, long.class, long.class, long.class);
  }

  private UnsafeMemory() {}

  /** Returns zero if the system has no such memory. */
  public static long allocate(long length) {
    try {
      return (long) ALLOCATE.invokeExact(length);
    } catch (OutOfMemoryError e) {
      return 0;
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Returns zero, and leaves the old memory alone, if the system has no such memory. */
  public static long reallocate(long address, long length) {
    try {
      return (long) Moves.REALLOCATE.invokeExact(address, length);
    } catch (OutOfMemoryError e) {
      return 0;
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static void free(long address) {
    try {
      FREE.invokeExact(address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static int pageSize() {
    try {
      return (int) method("pageSize", int.class).invokeExact();
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static byte get(long address) {
    try {
      return (byte) GET_BYTE.invokeExact(address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static short getShort(long address) {
    try {
      return (short) GET_SHORT.invokeExact(address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long getLong(long address) {
    try {
      return (long) GET_LONG.invokeExact(address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static void fill(long address, long length, byte value) {
    try {
      SET.invokeExact(address, length, value);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Whether every byte in the range has this value. */
  public static boolean isFilled(long address, long length, byte value) {
    return new UnsafeSpan(address, length).isFilled(address, length, value);
  }

  public static void copy(long from, long to, long length) {
    try {
      Moves.COPY.invokeExact(from, to, length);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }
}

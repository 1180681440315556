package dev.memwake.internal.heap;

import static dev.memwake.internal.heap.UnsafeAccess.method;
import static dev.memwake.internal.heap.UnsafeAccess.unchecked;
import static dev.memwake.internal.heap.UnsafeAccess.unhooked;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;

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

  /** A view is a duplicate of an empty direct buffer that is then pointed elsewhere. */
  private static final class Views {
    static final MethodHandle PUT_LONG =
        method("putLong", void.class, Object.class, long.class, long.class);
    static final MethodHandle PUT_INT =
        method("putInt", void.class, Object.class, long.class, int.class);
    static final ByteBuffer EMPTY;
    static final long ADDRESS;
    static final long CAPACITY;

    static {
      try {
        // Not allocateDirect, whose block would be tracked, and counted against the program's
        // limit.
        EMPTY =
            (ByteBuffer)
                method("allocateInstance", Object.class, Class.class)
                    .invoke(Class.forName("java.nio.DirectByteBuffer"));
        MethodHandle offset = method("objectFieldOffset", long.class, Field.class);
        ADDRESS = (long) offset.invokeExact(Buffer.class.getDeclaredField("address"));
        CAPACITY = (long) offset.invokeExact(Buffer.class.getDeclaredField("capacity"));
      } catch (Throwable e) {
        throw unchecked(e);
      }
    }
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

  public static void copy(long from, long to, long length) {
    try {
      Moves.COPY.invokeExact(from, to, length);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static ByteBuffer view(long address, int length) {
    ByteBuffer view = Views.EMPTY.duplicate();
    try {
      Views.PUT_LONG.invokeExact((Object) view, Views.ADDRESS, address);
      Views.PUT_INT.invokeExact((Object) view, Views.CAPACITY, length);
    } catch (Throwable e) {
      throw unchecked(e);
    }
    return view.clear();
  }
}

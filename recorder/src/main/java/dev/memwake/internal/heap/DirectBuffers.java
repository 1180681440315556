package dev.memwake.internal.heap;

import static dev.memwake.internal.heap.UnsafeAccess.method;
import static dev.memwake.internal.heap.UnsafeAccess.unchecked;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Makes direct buffers over any memory, and reads the fields that one hides. */
public final class DirectBuffers {
  private static final MethodHandle GET_LONG =
      method("getLong", long.class, Object.class, long.class);
  private static final MethodHandle PUT_LONG =
      method("putLong", void.class, Object.class, long.class, long.class);
  private static final MethodHandle PUT_INT =
      method("putInt", void.class, Object.class, long.class, int.class);

  private static final ByteBuffer EMPTY;

  /** A duplicate has its original as its attachment, which tells a probe from other views. */
  private static final ByteBuffer PROBE;

  private static final long ADDRESS;
  private static final long CAPACITY;

  static {
    try {
      // Not allocateDirect, whose block would be tracked, and counted against the program's limit.
      MethodHandle allocate = method("allocateInstance", Object.class, Class.class);
      Class<?> direct = Class.forName("java.nio.DirectByteBuffer");
      EMPTY = (ByteBuffer) allocate.invoke(direct);
      PROBE = (ByteBuffer) allocate.invoke(direct);
      MethodHandle offset = method("objectFieldOffset", long.class, Field.class);
      ADDRESS = (long) offset.invokeExact(Buffer.class.getDeclaredField("address"));
      CAPACITY = (long) offset.invokeExact(Buffer.class.getDeclaredField("capacity"));
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Only the agent may read these. */
  private static final class References {
    static final MethodHandle SEGMENT = getter(Buffer.class, "segment");
    static final MethodHandle ATTACHMENT = getter(EMPTY.getClass(), "att");

    static MethodHandle getter(Class<?> owner, String field) {
      try {
        return UnsafeAccess.lookup()
            .unreflectGetter(owner.getDeclaredField(field))
            .asType(MethodType.methodType(Object.class, ByteBuffer.class));
      } catch (ReflectiveOperationException e) {
        throw unchecked(e);
      }
    }
  }

  private DirectBuffers() {}

  /** A buffer over memory that it does not own. */
  public static ByteBuffer view(long address, int length) {
    return point(EMPTY.duplicate(), address, length);
  }

  /** A view for the recorder to give to a channel, whose check lets it be over released memory. */
  public static ByteBuffer probe(long address, int length) {
    return point(PROBE.duplicate(), address, length);
  }

  public static boolean isProbe(ByteBuffer direct) {
    return read(References.ATTACHMENT, direct) == PROBE;
  }

  /** Whether it is a view of a memory segment. */
  public static boolean hasSegment(ByteBuffer buffer) {
    return read(References.SEGMENT, buffer) != null;
  }

  public static long addressOf(ByteBuffer direct) {
    try {
      return (long) GET_LONG.invokeExact((Object) direct, ADDRESS);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static @Nullable Object read(MethodHandle getter, ByteBuffer buffer) {
    try {
      return (Object) getter.invokeExact(buffer);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static ByteBuffer point(ByteBuffer view, long address, int length) {
    try {
      PUT_LONG.invokeExact((Object) view, ADDRESS, address);
      PUT_INT.invokeExact((Object) view, CAPACITY, length);
    } catch (Throwable e) {
      throw unchecked(e);
    }
    return view.clear();
  }
}

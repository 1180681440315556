package dev.memwake.agent.weave;

import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one class that rewritten code calls. It is never used under this name: {@link BridgeFields}
 * defines a copy as {@code java.lang.MemwakeBridge}, where every class loader and module can see
 * it. So it may refer only to {@code java.base}. A field is null while its hook is idle.
 */
public final class Bridge {
  /** What {@link #reallocate} returns to let the JDK do the work. */
  public static final long NOT_HANDLED = -1;

  static volatile @Nullable LongUnaryOperator allocate;
  static volatile @Nullable LongBinaryOperator reallocate;
  static volatile @Nullable LongPredicate free;
  static volatile @Nullable LongPredicate freeByProgram;
  static volatile @Nullable LongSupplier recallStack;
  static volatile @Nullable LongConsumer learnStack;
  static volatile @Nullable LongPredicate due;
  static volatile @Nullable LongPredicate held;
  static volatile @Nullable LongPredicate guarded;
  static volatile @Nullable ObjIntConsumer<@Nullable Object @Nullable []> advice;
  static volatile @Nullable IntFunction<Predicate<Object>> gates;

  // Not volatile, which would keep the JIT from moving the program's own loads across each check.
  static @Nullable LongBinaryOperator read;
  static @Nullable LongBinaryOperator write;

  static @Nullable ObjLongConsumer<ByteBuffer> views;
  static @Nullable IntConsumer tags;
  static boolean testing;

  private Bridge() {}

  /** Returns zero to let the JDK allocate. */
  public static long allocate(long bytes) {
    LongUnaryOperator hook = allocate;
    return hook == null ? 0 : hook.applyAsLong(bytes);
  }

  public static long reallocate(long address, long bytes) {
    LongBinaryOperator hook = reallocate;
    return hook == null ? NOT_HANDLED : hook.applyAsLong(address, bytes);
  }

  /** Returns false to let the JDK free. */
  public static boolean free(long address) {
    LongPredicate hook = free;
    return hook != null && hook.test(address);
  }

  /** The same for {@code sun.misc.Unsafe}, through which the JDK frees nothing of its own. */
  public static boolean freeByProgram(long address) {
    LongPredicate hook = freeByProgram;
    return hook != null && hook.test(address);
  }

  /** Says which call instruction the thread is under, as {@link TagCode} numbers them. */
  public static void tag(int tag) {
    IntConsumer hook = tags;
    if (hook != null) {
      hook.accept(tag);
    }
  }

  public static boolean isTesting() {
    return testing;
  }

  public static boolean isArmed() {
    return due != null;
  }

  public static boolean wasArmed() {
    return held != null;
  }

  /** Whether the address is that of a tracked block, live or in quarantine. */
  public static boolean isHeld(long address) {
    LongPredicate hook = held;
    return hook != null && hook.test(address);
  }

  /** Whether the address is in a block with guards, which C's allocator must never be given. */
  public static boolean isGuarded(long address) {
    LongPredicate hook = guarded;
    return hook != null && hook.test(address);
  }

  /** Whether the calling thread's sampler would pick a block of this size. */
  public static boolean isDue(long bytes) {
    LongPredicate hook = due;
    return hook != null && hook.test(bytes);
  }

  public static void read(@Nullable Object base, long address, long bytes) {
    LongBinaryOperator hook = read;
    if (base == null && hook != null) {
      long unused = hook.applyAsLong(address, bytes);
    }
  }

  public static void write(@Nullable Object base, long address, long bytes) {
    LongBinaryOperator hook = write;
    if (base == null && hook != null) {
      long unused = hook.applyAsLong(address, bytes);
    }
  }

  /** Bytes of a buffer are about to be copied. It has no array if it is direct. */
  public static void copy(
      ByteBuffer buffer, byte @Nullable [] array, int index, int length, int flags) {
    ObjLongConsumer<ByteBuffer> hook = views;
    if (array == null && hook != null && length > 0) {
      hook.accept(buffer, (long) index << 33 | (long) length << 2 | flags);
    }
  }

  /** The rest of a direct buffer is about to be given to the kernel. */
  public static void transfer(ByteBuffer buffer, int flags) {
    copy(buffer, null, buffer.position(), buffer.remaining(), flags);
  }

  /** Whether a segment at this address could reach a tracked block. One at zero reaches all. */
  public static boolean mayReachBlock(long address, long bytes) {
    return bytes > 0 && (address == 0 || isHeld(address));
  }

  /** A segment has two checks, for a write and for a read. Both are null while it is sound. */
  public static void access(@Nullable Object checks, long address, long bytes, boolean reads) {
    if (checks != null) {
      check(((@Nullable LongBinaryOperator[]) checks)[reads ? 1 : 0], address, bytes);
    }
  }

  private static void check(@Nullable LongBinaryOperator check, long address, long bytes) {
    if (check != null) {
      long unused = check.applyAsLong(address, bytes);
    }
  }

  /** Returns a negative number to let JFR walk the stack. */
  public static long recallStack() {
    LongSupplier hook = recallStack;
    return hook == null ? -1 : hook.getAsLong();
  }

  public static void learnStack(long id) {
    LongConsumer hook = learnStack;
    if (hook != null) {
      hook.accept(id);
    }
  }

  public static boolean isSet(@Nullable Object state) {
    return state != null;
  }

  /** The subject is null where the program is about to throw for that. */
  public static boolean isOpen(@Nullable Object subject, int id) {
    IntFunction<Predicate<Object>> hook = gates;
    return hook != null && subject != null && hook.apply(id).test(subject);
  }

  /** Begins the slots of a {@link Call}. Here and below, null says that the heap is full. */
  public static @Nullable Object @Nullable [] slots(int size) {
    try {
      return new Object[size];
    } catch (OutOfMemoryError e) {
      return null;
    }
  }

  public static @Nullable Object @Nullable [] with(
      @Nullable Object @Nullable [] slots, @Nullable Object value, int slot) {
    if (slots != null) {
      slots[slot] = value;
    }
    return slots;
  }

  public static @Nullable Object @Nullable [] with(
      @Nullable Object @Nullable [] slots, long value, int slot) {
    try {
      return with(slots, (Object) value, slot);
    } catch (OutOfMemoryError e) {
      return null;
    }
  }

  /**
   * Runs an advice. Returns the slots if the method is to return their result now, or else null.
   */
  public static @Nullable Object @Nullable [] advise(@Nullable Object @Nullable [] slots, int id) {
    ObjIntConsumer<@Nullable Object @Nullable []> hook = advice;
    if (hook != null) {
      hook.accept(slots, id);
    }
    return slots != null && slots[Call.SKIP] != null ? slots : null;
  }
}

package dev.memwake.internal.search;

import java.util.function.LongSupplier;

/**
 * The share of the program's heap that a search may take. Whatever grows with the program's data
 * asks here first: to catch an {@code OutOfMemoryError} is too late, since {@code
 * -XX:+ExitOnOutOfMemoryError} has ended the JVM by then.
 */
public final class HeapRoom {
  /** Collectors need a region or two of their own, and the program is still running. */
  private static final int SHARE_OF_FREE = 3;

  /** A search of a small program takes less than loading its own classes does. */
  private static final long ALWAYS_ALLOWED = 256 << 10;

  private final LongSupplier free;
  private long taken;
  private long allowed = ALWAYS_ALLOWED;

  public HeapRoom() {
    this(HeapRoom::freeNow);
  }

  HeapRoom(LongSupplier free) {
    this.free = free;
  }

  /** Claims heap that the caller is about to allocate, or throws {@link CutShort}. */
  public void take(long bytes) {
    if (!tryTake(bytes)) {
      throw new CutShort();
    }
  }

  public boolean tryTake(long bytes) {
    if (taken + bytes > allowed) {
      allowed = Math.max(allowed, (free.getAsLong() + taken) / SHARE_OF_FREE);
    }
    boolean fits = taken + bytes <= allowed;
    taken += fits ? bytes : 0;
    return fits;
  }

  void giveBack(long bytes) {
    taken -= bytes;
  }

  /** Garbage counts as used, so this is never more than there really is. */
  private static long freeNow() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
  }
}

package dev.memwake.internal.search;

import java.util.function.LongSupplier;

/**
 * The share of the program's heap that a search may take. Whatever grows with the program's data
 * asks here first: to catch an {@code OutOfMemoryError} is too late, since {@code
 * -XX:+ExitOnOutOfMemoryError} has ended the JVM by then. Heap that was free may not be resident,
 * so the share is also one of what the process may still take before it is killed.
 */
public final class HeapRoom {
  /** Collectors need a region or two of their own, and the program is still running. */
  private static final int SHARE_OF_FREE = 3;

  /** A search of a small program takes less than loading its own classes does. */
  private static final long ALWAYS_ALLOWED = 256 << 10;

  private final LongSupplier free;
  private final LongSupplier spare;
  private final Runnable pace;
  private long taken;
  private long allowed = ALWAYS_ALLOWED;

  public HeapRoom() {
    this(HeapRoom::freeNow);
  }

  /**
   * Room for a search in a process that has a limit.
   *
   * @param spare the bytes that the process may still take
   * @param pace called as the search goes on. It may pause, or throw {@link CutShort}.
   */
  public HeapRoom(LongSupplier spare, Runnable pace) {
    this.free = () -> Math.min(freeNow(), spare.getAsLong());
    this.spare = spare;
    this.pace = pace;
  }

  HeapRoom(LongSupplier free) {
    this.free = free;
    this.spare = () -> Long.MAX_VALUE;
    this.pace = () -> {};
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

  /** Whether the search may take so much more memory outside the heap. */
  boolean allowsNative(long bytes) {
    return bytes <= ALWAYS_ALLOWED || bytes <= spare.getAsLong() / SHARE_OF_FREE;
  }

  void pace() {
    pace.run();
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

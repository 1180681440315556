package dev.memwake.agent.runtime;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

/**
 * Says whether the ledger may take more of the program's heap. It gets an eighth of what the
 * program leaves free, and is refused long before the program would feel it.
 */
final class HeapBudget {
  private static final int BYTES_PER_BLOCK = 200;
  private static final int SHARE_OF_FREE = 8;
  private static final int SHARE_ALWAYS_ALLOWED = 128;

  private final long mostBlocks;
  private final long heap = Runtime.getRuntime().maxMemory();

  // Garbage looks like use, so what counts is the most that was free round the last collection.
  private Reference<Object> canary = new WeakReference<>(new Object());
  private long mostFree;
  private long mostFreeBefore;

  /** A number of blocks other than zero is the user's, and replaces the rule. */
  HeapBudget(long mostBlocks) {
    this.mostBlocks = mostBlocks;
  }

  boolean hasRoomBeside(long liveBlocks) {
    if (mostBlocks > 0) {
      return liveBlocks < mostBlocks;
    }
    long bytes = liveBlocks * BYTES_PER_BLOCK;
    return bytes < heap / SHARE_ALWAYS_ALLOWED || bytes < (measureFree() + bytes) / SHARE_OF_FREE;
  }

  synchronized long measureFree() {
    if (canary.refersTo(null)) {
      canary = new WeakReference<>(new Object());
      mostFreeBefore = mostFree;
      mostFree = 0;
    }
    Runtime runtime = Runtime.getRuntime();
    mostFree = Math.max(mostFree, heap - runtime.totalMemory() + runtime.freeMemory());
    return Math.max(mostFree, mostFreeBefore);
  }
}

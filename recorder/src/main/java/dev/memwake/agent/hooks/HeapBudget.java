package dev.memwake.agent.hooks;

import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Says whether the ledger may take more of the program's heap. It gets an eighth of what the
 * program leaves free, and is refused long before the program would feel it.
 */
final class HeapBudget {
  private static final int BYTES_PER_BLOCK = 200;
  private static final int SHARE_OF_FREE = 8;
  private static final int SHARE_ALWAYS_ALLOWED = 128;

  /** Counting live blocks reads every thread's counter, so it is done only this often. */
  private static final int BIRTHS_PER_COUNT = 64;

  private final Ledger ledger;
  private final long mostBlocks;
  private final long heap = Runtime.getRuntime().maxMemory();

  // Garbage looks like use, so what counts is the most that was free round the last collection.
  private Reference<Object> canary = new WeakReference<>(new Object());
  private long mostFree;
  private long mostFreeBefore;
  private volatile boolean full;
  private boolean noted;

  /** A number of blocks other than zero is the user's, and replaces the rule. */
  HeapBudget(Ledger ledger, long mostBlocks) {
    this.ledger = ledger;
    this.mostBlocks = mostBlocks;
  }

  void count(Birth birth) {
    if (birth.id() % BIRTHS_PER_COUNT == 0) {
      full = !hasRoom();
    }
  }

  /** As of the last count. A full ledger is a gap. */
  boolean isFull() {
    if (full && ThreadLocalRandom.current().nextInt(BIRTHS_PER_COUNT) == 0) {
      full = !hasRoom();
    }
    if (full && !noted) {
      noted = true;
      ledger
          .gaps()
          .open(
              new Gap(
                  "ledger-full",
                  "The ledger was full with "
                      + ledger.liveEntries()
                      + " live blocks, and the rest were not tracked. Give the JVM a larger heap, set"
                      + " blocks=, or use sample=512k."));
    }
    return full;
  }

  boolean hasRoom() {
    long liveBlocks = ledger.origins().estimateLive();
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

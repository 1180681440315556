package dev.memwake.internal.ledger;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The most bytes that were live at once, since it was last restarted. Events cannot show that,
 * since most of a hot line's blocks have none.
 *
 * <p>It is exact, yet no counter is shared between threads. The room that is left below the peak is
 * dealt out among the stripes. Only one that has used up its own asks the others, and if they have
 * none either, that is a new peak.
 */
final class Peak {
  /** Longs between two stripes' counters, so that each has its own cache lines. */
  private static final int PADDING = 16;

  private final AtomicLongArray room = new AtomicLongArray((Stripes.COUNT + 2) * PADDING);

  private volatile long number;
  private long reachedAt;

  /** Counts the peaks so far. An origin saves its totals when it first changes after one. */
  long number() {
    return number;
  }

  /** By {@link System#nanoTime}. */
  synchronized long reachedAt() {
    return reachedAt;
  }

  /** Stripe zero is that of the cold origins. */
  void move(int stripe, long bytes) {
    if (room.addAndGet(slotOf(stripe), -bytes) < 0 && bytes > 0) {
      findRoom(slotOf(stripe));
    }
  }

  /** Makes this moment the peak, unless there has been a new one since the one with this number. */
  synchronized void restart(long known) {
    if (number != known) {
      return;
    }
    for (int stripe = 0; stripe <= Stripes.COUNT; stripe++) {
      room.set(slotOf(stripe), 0);
    }
    noteNewPeak();
  }

  private synchronized void findRoom(int own) {
    long lacking = -room.get(own);
    for (int stripe = 0; stripe <= Stripes.COUNT && lacking > 0; stripe++) {
      int other = slotOf(stripe);
      for (long spare = room.get(other); spare > 0 && lacking > 0; spare = room.get(other)) {
        // Half of what is spare, so that the next block need not ask again.
        long taken = Math.min(spare, Math.max(lacking, spare / 2));
        if (room.compareAndSet(other, spare, spare - taken)) {
          lacking = -room.addAndGet(own, taken);
        }
      }
    }
    if (lacking > 0) {
      room.getAndAdd(own, lacking);
      noteNewPeak();
    }
  }

  private synchronized void noteNewPeak() {
    reachedAt = System.nanoTime();
    number = number + 1;
  }

  private static int slotOf(int stripe) {
    return (stripe + 1) * PADDING;
  }
}

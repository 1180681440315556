package dev.memwake.internal.ledger;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Gives each block its id. Ids rise with each birth, so they are also the clock by which lives are
 * measured. One counter for all would keep two busy threads to the pace of one, so a thread in a
 * flood of births reserves a few ids at a time, and gives them up once the others have moved on.
 */
final class IdCounter {
  private static final int RESERVED = 32;
  private static final int MOST_BEHIND = 8 * RESERVED;
  private static final long FLOOD = TimeUnit.MICROSECONDS.toNanos(2) * RESERVED;

  /** Places in the middle of an array, so that no other object shares their cache line. */
  private static final int LAST = 16;

  private static final int CHECKPOINT = LAST + 1;

  private final AtomicLongArray shared = new AtomicLongArray(2 * LAST);
  private final ThreadLocal<Reserve> reserves = ThreadLocal.withInitial(Reserve::new);

  private static final class Reserve {
    long lastUsed;
    long last;
    long births;
    long timedAt;

    /** It reads the clock once in as many births as it would reserve. */
    boolean isInFlood() {
      if (births < RESERVED) {
        return false;
      }
      long before = timedAt;
      timedAt = System.nanoTime();
      births = 0;
      return timedAt - before < FLOOD;
    }
  }

  long next() {
    return next(false);
  }

  /** Only births at a hot line count as a flood. */
  long next(boolean hot) {
    Reserve own = reserves.get();
    if (own.lastUsed < own.last && isCurrent(own)) {
      return ++own.lastUsed;
    }
    int count = hot && own.isInFlood() ? RESERVED : 1;
    own.births += count;
    own.last = shared.addAndGet(LAST, count);
    own.lastUsed = own.last - count + 1;
    return own.lastUsed;
  }

  /** The id of the latest birth, as the calling thread sees it. */
  long now() {
    Reserve own = reserves.get();
    return own.lastUsed < own.last && isCurrent(own) ? own.lastUsed : shared.get(LAST);
  }

  /** Every block born later has a greater id. */
  synchronized long checkpoint() {
    long last = shared.get(LAST);
    shared.set(CHECKPOINT, last);
    return last;
  }

  private boolean isCurrent(Reserve own) {
    return own.last > shared.get(CHECKPOINT) && shared.get(LAST) - own.last <= MOST_BEHIND;
  }
}

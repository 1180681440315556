package dev.memwake.internal.verdict;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** The recorder's one way to wait. It always ends, and leaves an interrupt as it found it. */
public final class BoundedWait {
  private static final long FIRST_PAUSE = TimeUnit.MICROSECONDS.toNanos(200);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

  private BoundedWait() {}

  /** Returns whether the condition came true. */
  public static boolean until(BooleanSupplier done, Duration limit) {
    return untilZero(() -> done.getAsBoolean() ? 0 : 1, limit, limit);
  }

  /**
   * Waits for a count to reach zero, for as long as it keeps changing.
   *
   * @param quiet how long it may stay the same
   * @return false if it was still changing at the limit, or never reached zero in a wait that is
   *     all quiet time
   */
  public static boolean untilZero(LongSupplier count, Duration quiet, Duration limit) {
    // An interrupt would turn each pause into a spin.
    boolean interrupted = Thread.interrupted();
    try {
      long start = System.nanoTime();
      long changedAt = start;
      long pause = FIRST_PAUSE;
      for (long before = count.getAsLong(); before != 0; ) {
        long now = System.nanoTime();
        if (now - start >= limit.toNanos()) {
          return false;
        }
        if (now - changedAt >= quiet.toNanos()) {
          return true;
        }
        LockSupport.parkNanos(pause);
        pause = Math.min(2 * pause, LONGEST_PAUSE);
        long after = count.getAsLong();
        changedAt = after == before ? changedAt : System.nanoTime();
        before = after;
      }
      return true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

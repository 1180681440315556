package dev.memwake.agent.source.malloc;

import java.util.concurrent.TimeUnit;

/** How coarsely the profiler samples: as was asked, or more so while the import falls behind. */
final class SamplingInterval {
  /** For {@code malloc=auto} and the JVM's own blocks: a prime near 256 KB. */
  static final long SPARSE = 262_139;

  /** Each step is eight times as coarse as the last, from 4 KB to 2 MB. */
  private static final int STEPS = 4;

  private static final long BELOW_THE_FIRST_STEP = 512;
  private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(20);

  private final long asked;
  private int step;
  private long lastBusy;

  /** One malloc in so many bytes is to be kept, or all if it is zero. */
  SamplingInterval(long asked) {
    this.asked = asked;
  }

  long bytes() {
    // The profiler counts bytes with no randomness, so an odd count keeps out of step with sizes.
    return step == 0 ? asked : Math.max(asked, (BELOW_THE_FIRST_STEP << (3 * step)) + 1);
  }

  void coarsen(long now) {
    step = Math.min(STEPS, step + 1);
    lastBusy = now;
  }

  /** Every free is written at any interval, so files that do not fill show that C has calmed. */
  void noteFile(boolean wasFull, long now) {
    if (wasFull) {
      lastBusy = now;
    } else if (now - lastBusy >= CALM_NANOS) {
      step = 0;
    }
  }
}

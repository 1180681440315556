package dev.memwake.agent.source.malloc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Says, sample by sample, whether a level is in a large rise that is no warm-up. It keeps the
 * latest samples at every scale of time, so it notices a leak of seconds and one of weeks alike,
 * once that has gained a little over {@link #LEAST_GAIN}.
 *
 * <p>What the JVM frees in batches, such as monitors, rises in uneven steps instead: each peak is a
 * little above the last. That shows as a new high after malloc's free space was used up again.
 */
final class RiseDetector {
  /** Any JVM's compilers and tables take some megabytes as it warms up. */
  static final long LEAST_GAIN = 32 << 20;

  /** A rise goes on for as long as it keeps passing its last high by this much. */
  private static final long NEW_HIGH = LEAST_GAIN / 4;

  private static final int FEWEST_CALM_SAMPLES = 40;
  private static final int SHORTEST_QUARTER = 2;
  private static final int LONGEST_QUARTER = 4;

  /** Warm-up slows down: its second half has less than this share of the gain of its first. */
  private static final double PACE = 0.7;

  /** Each has half the resolution of the one before. */
  private final List<Scale> scales = new ArrayList<>();

  private long samples;
  private long low;
  private long freeBefore;
  private boolean refilled;
  private boolean rising;
  private long onset;
  private long high;
  private long highAt;

  /**
   * Takes the next sample, and returns whether the level is rising.
   *
   * @param free the part of it that malloc keeps for reuse, or a negative number if unknown
   */
  boolean add(long level, long free) {
    if (samples++ == 0) {
      low = level;
      high = level;
    }
    low = Math.min(low, level);
    boolean newHigh = level >= high + NEW_HIGH;
    if (newHigh) {
      high = level;
      highAt = samples;
    }
    if (!rising) {
      long steady = samplesOfSteadyRise(level);
      rising = steady > 0 || (newHigh && refilled && level - low >= 2 * LEAST_GAIN);
      if (rising) {
        onset = samples - steady;
        high = level;
        highAt = samples;
      }
    } else if (samples - highAt > Math.max(FEWEST_CALM_SAMPLES, highAt - onset)) {
      // The longer a rise has lasted, the longer a pause it may take, as a service does at night.
      reset();
    }
    if (free >= 0 && samples > 0) {
      refilled |= freeBefore - free >= LEAST_GAIN / 2;
      freeBefore = free;
    }
    return rising;
  }

  /** Forgets every sample. */
  void reset() {
    scales.clear();
    samples = 0;
    freeBefore = 0;
    refilled = false;
    rising = false;
  }

  /** Zero if there is none. */
  private long samplesOfSteadyRise(long level) {
    long lowest = level;
    for (int index = 0; ; index++) {
      if (index == scales.size()) {
        scales.add(new Scale());
      }
      Scale scale = scales.get(index);
      scale.add(lowest);
      int steps = scale.stepsOfSteadyRise();
      if (steps > 0 || scale.count % 2 != 0) {
        return (long) steps << index;
      }
      lowest = Math.min(scale.back(0), scale.back(1));
    }
  }

  /** The lowest level of each of the latest steps of time. */
  private static final class Scale {
    private final long[] ring = new long[4 * LONGEST_QUARTER + 1];
    private long count;

    void add(long level) {
      ring[(int) (count++ % ring.length)] = level;
    }

    long back(int steps) {
      return ring[(int) ((count - 1 - steps) % ring.length)];
    }

    /** Zero if there is none. */
    int stepsOfSteadyRise() {
      for (int quarter = SHORTEST_QUARTER; quarter <= LONGEST_QUARTER; quarter++) {
        if (count > 4L * quarter && isSteady(gainsOfQuarters(quarter))) {
          return 4 * quarter;
        }
      }
      return 0;
    }

    /** Oldest first. Only what was not given back later counts. */
    private long[] gainsOfQuarters(int quarter) {
      long[] gains = new long[4];
      long kept = back(0);
      for (int steps = 1; steps <= 4 * quarter; steps++) {
        long earlier = Math.min(kept, back(steps));
        gains[3 - (steps - 1) / quarter] += kept - earlier;
        kept = earlier;
      }
      return gains;
    }

    /** The second lowest quarter sets the pace, since a one-time jump may spread over two. */
    private static boolean isSteady(long[] gains) {
      long[] sorted = gains.clone();
      Arrays.sort(sorted);
      return Math.min(4 * sorted[1], Arrays.stream(gains).sum()) >= LEAST_GAIN
          && 4 * sorted[0] >= sorted[1]
          && (double) (gains[2] + gains[3]) >= PACE * (double) (gains[0] + gains[1]);
    }
  }
}

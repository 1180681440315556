package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Growth;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The test of whether a level rose through the whole of a recording, as docs/analyzer.md states it.
 *
 * @param gain the rise between {@link #FROM} and {@link #TO}
 * @param whole the rise from the first step to the last
 */
record Rise(double gain, double whole) {
  /** The share of the recording at which the gain is measured, clear of start-up and of the end. */
  private static final double FROM = 0.2;

  private static final double TO = 0.9;
  private static final int FEWEST_STEPS = 20;
  private static final int FEWEST_RISES = 8;
  private static final int TIMES_THE_NOISE = 3;

  /**
   * Judges the lowest levels of equal steps of time.
   *
   * @param noise how far the levels may be from the truth
   */
  static Optional<Rise> of(double[] floors, double noise) {
    if (floors.length < FEWEST_STEPS) {
      return Optional.empty();
    }
    double[] kept = neverGivenBack(floors);
    return beyond(floors, noise).filter(rise -> rises(kept) >= FEWEST_RISES && steady(kept, noise));
  }

  /** The rise of the levels, steady or not, if chance does not explain it. */
  static Optional<Rise> beyond(double[] floors, double noise) {
    double[] kept = neverGivenBack(floors);
    double gain = gainOf(floors);
    return gain > TIMES_THE_NOISE * Math.max(noise, deepestFall(floors))
        ? Optional.of(new Rise(gain, kept[kept.length - 1] - kept[0]))
        : Optional.empty();
  }

  /** What the levels gained for good, steadily or not. */
  static double gainOf(double[] floors) {
    double[] kept = neverGivenBack(floors);
    return at(kept, TO) - at(kept, FROM);
  }

  /**
   * The rate in a recording this long. A rise that began late or ended early lasted less, so its
   * time is what the whole rise takes at that rate.
   */
  Growth over(long nanos) {
    double perNano = gain / ((TO - FROM) * nanos);
    return new Growth(
        perNano * 1e9, Duration.ofNanos(Math.min(nanos, Math.round(whole / perNano))), null);
  }

  /** The lowest level from each step on, which takes out sawtooth and blocks in flight. */
  private static double[] neverGivenBack(double[] floors) {
    double[] kept = floors.clone();
    for (int i = kept.length - 2; i >= 0; i--) {
      kept[i] = Math.min(kept[i], kept[i + 1]);
    }
    return kept;
  }

  /** The first fifth may be start-up. Each later one must gain, and the last must not tail off. */
  private static boolean steady(double[] kept, double noise) {
    double[] fifths = new double[5];
    Arrays.setAll(fifths, i -> at(kept, (i + 1) / 5.0) - at(kept, i / 5.0));
    double[] middle = Arrays.stream(fifths, 1, 4).sorted().toArray();
    double typical = middle[1];
    boolean levelsOff =
        IntStream.range(1, 4).allMatch(i -> fifths[i + 1] < fifths[i])
            && fifths[4] + noise / Math.sqrt(fifths.length) < 0.7 * fifths[1];
    return typical > 0 && middle[0] >= typical / 4 && fifths[4] >= typical / 2 && !levelsOff;
  }

  private static long rises(double[] kept) {
    return IntStream.range(1, kept.length).filter(i -> kept[i] > kept[i - 1]).count();
  }

  /** The most by which the lowest level of a tenth is below that of an earlier tenth. */
  private static double deepestFall(double[] floors) {
    double highest = 0;
    double deepest = 0;
    for (int tenth = 0; tenth < 10; tenth++) {
      int from = floors.length * tenth / 10;
      int to = floors.length * (tenth + 1) / 10;
      double lowest = Arrays.stream(floors, from, to).min().orElseThrow();
      highest = Math.max(highest, lowest);
      deepest = Math.max(deepest, highest - lowest);
    }
    return deepest;
  }

  private static double at(double[] values, double share) {
    return values[(int) Math.round(share * (values.length - 1))];
  }
}

package dev.memwake.analyzer.growth;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The one test of growth, for sites and for resident size, as docs/analyzer.md states it.
 *
 * <p>It tries every stretch from after warm-up to the end, and cuts each into quarters. A stretch
 * passes if they all gain, the pace holds, and the level breaks new ground. Trying every length
 * finds a late onset, and finds the length at which bursts fall evenly into the quarters.
 */
public final class GrowthRule {
  /** A shorter recording is not judged. */
  public static final long SHORTEST_RECORDING = TimeUnit.SECONDS.toNanos(5);

  /** A rise must last for a fifth of the recording, within these bounds. */
  private static final long SHORTEST_RISE = TimeUnit.SECONDS.toNanos(3);

  private static final long ALWAYS_LONG_ENOUGH = TimeUnit.SECONDS.toNanos(60);
  private static final int FEWEST_STEPS_IN_QUARTER = 3;
  private static final int TIMES_THE_NOISE = 3;

  /** A rise that slows to under this share of its pace, in half of its time, is levelling off. */
  private static final double PACE = 0.7;

  /** Any short piece of a smooth curve looks straight, so a stretch must span most of its rise. */
  private static final double LEAST_SHARE_OF_RISE = 0.7;

  private final Levels levels;
  private final double noise;
  private final int last;

  /** The end of the first fifth, whose gain never counts. */
  private final int warmUp;

  /** At each step, the level that was never given back afterwards. */
  private final double[] kept;

  GrowthRule(Levels levels, double noise) {
    this.levels = levels;
    this.noise = noise;
    last = levels.values.length - 1;
    warmUp = last / 5;
    kept = levels.values.clone();
    for (int i = last - 1; i >= 0; i--) {
      kept[i] = Math.min(kept[i], kept[i + 1]);
    }
    dropLastTooth();
  }

  /** The passing stretch that gains most. */
  Optional<Rise> steadyRise(Predicate<Rise> largeEnough) {
    long duration = levels.end - levels.start;
    long shortest = Math.max(SHORTEST_RISE, Math.min(duration / 5, ALWAYS_LONG_ENOUGH));
    return IntStream.rangeClosed(FEWEST_STEPS_IN_QUARTER, (last - warmUp) / 4)
        .filter(
            quarter ->
                duration >= SHORTEST_RECORDING
                    && levels.end - levels.timeOf(last - 4 * quarter) >= shortest)
        .mapToObj(this::judge)
        .flatMap(Optional::stream)
        .filter(largeEnough)
        .max(Comparator.comparingDouble(Rise::gain));
  }

  /** The rise since warm-up, steady or not, if chance does not explain it. */
  Optional<Rise> anyRise() {
    double gain = gain(warmUp, last);
    return gain > TIMES_THE_NOISE * noise ? Optional.of(rise(gain, 0, warmUp)) : Optional.empty();
  }

  private Optional<Rise> judge(int quarter) {
    int from = last - 4 * quarter;
    double[] gains = new double[4];
    Arrays.setAll(gains, i -> gain(from + i * quarter, from + (i + 1) * quarter));
    // The second lowest, since a one-time jump may spread over two quarters.
    double[] sorted = Arrays.stream(gains).sorted().toArray();
    double typical = sorted[1];
    double gain = 4 * typical;
    boolean allGain = sorted[0] >= typical / 4;
    if (gain <= TIMES_THE_NOISE * noise || !(allGain || onlyPaused(from, gains, sorted))) {
      return Optional.empty();
    }
    int onset = onset(from, quarter, typical);
    double share = Math.min(1, 4.0 * quarter / (last - onset));
    // The second quarter sets the pace, unless it has a jump that both its neighbours lack.
    double earlier = onset <= from ? Math.min(gains[1], Math.max(gains[0], gains[2])) : gains[1];
    boolean passes =
        share >= LEAST_SHARE_OF_RISE
            && (!allGain || holdsItsPace(earlier, gains[2], gains[3], Math.pow(PACE, share)))
            && kept[last] - highestHeldBefore(from, quarter) >= gain / 2;
    return passes ? Optional.of(rise(gain, onset, from)) : Optional.empty();
  }

  /**
   * Whether a rise that has an idle quarter in its middle went on at full pace, and was no jumps.
   */
  private boolean onlyPaused(int from, double[] gains, double[] sorted) {
    double halfPace = 2 * sorted[1] / (last - from);
    long rising = IntStream.range(from, last).filter(i -> gain(i, i + 1) >= halfPace).count();
    return Math.min(gains[0], gains[3]) >= PACE * sorted[3] && 2 * rising >= last - from;
  }

  /** A rise that was even until its last quarter may lose half of that to the program's ending. */
  private static boolean holdsItsPace(double earlier, double third, double fourth, double pace) {
    boolean even = third >= 0.95 * earlier;
    return third >= pace * earlier && fourth >= (even ? 0.5 : pace) * earlier;
  }

  /** Goes back a quarter at a time for as long as the level was rising. */
  private int onset(int from, int quarter, double typical) {
    double slope = typical / quarter / 2;
    int about = corner(from, from + quarter, slope);
    while (about > 0 && gain(Math.max(0, about - quarter), about) >= typical / 4) {
      about = Math.max(0, about - quarter);
    }
    return corner(Math.max(0, about - quarter), about + quarter, slope);
  }

  /** The step at which the level turns from rising more slowly than this to rising faster. */
  private int corner(int from, int to, double slope) {
    return IntStream.rangeClosed(from, to)
        .boxed()
        .min(Comparator.comparingDouble(i -> kept[i] - slope * i))
        .orElseThrow();
  }

  /** The highest level that lasted for a whole quarter, between warm-up and this step. */
  private double highestHeldBefore(int step, int quarter) {
    return IntStream.rangeClosed(Math.max(warmUp, quarter), step)
        .mapToDouble(to -> Arrays.stream(levels.values, to - quarter, to + 1).min().orElseThrow())
        .max()
        .orElse(Double.NEGATIVE_INFINITY);
  }

  /** A climb since the last fall that is no higher than recent teeth may be given back too. */
  private void dropLastTooth() {
    double tooth = 0;
    int lastFall = last;
    for (int i = last / 2 + 1; i <= last; i++) {
      tooth = Math.max(tooth, levels.values[i - 1] - kept[i - 1]);
      if (levels.values[i] < levels.values[i - 1]) {
        lastFall = i;
      }
    }
    if (gain(lastFall, last) <= 1.25 * tooth) {
      Arrays.fill(kept, lastFall, last + 1, kept[lastFall]);
    }
  }

  private Rise rise(double gain, int onset, int from) {
    int steadyFrom = Math.max(onset, warmUp);
    double perSecond =
        gain(steadyFrom, last) * 1e9 / (double) (levels.end - levels.timeOf(steadyFrom));
    long judgedFrom = levels.timeOf(from);
    return new Rise(
        gain, perSecond, levels.timeOf(onset), judgedFrom, levels.end, separateRises(from));
  }

  private int separateRises(int from) {
    return (int) IntStream.range(from, last).filter(i -> gain(i, i + 1) > 0).count();
  }

  private double gain(int from, int to) {
    return kept[to] - kept[from];
  }
}

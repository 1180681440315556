package dev.memwake.analyzer.growth;

import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** A figure at equal steps of time, from one moment to another, in nanoseconds since the epoch. */
public final class Levels {
  private static final long DAY = TimeUnit.DAYS.toNanos(1);

  /** Evidence must come at least this far in to speak for the whole. */
  private static final double LATE = 0.75;

  final long start;
  final long end;
  final double[] values;

  /** Takes at least one value, and keeps the array. */
  public Levels(long start, long end, double[] values) {
    this.start = start;
    this.end = end;
    this.values = values;
  }

  /**
   * The rise that is still going on at the end, if there is one by the {@link GrowthRule}.
   *
   * @param noise how far chance may have moved the levels
   */
  public Optional<Rise> rise(double noise, Predicate<Rise> largeEnough) {
    return new GrowthRule(this, noise)
        .steadyRise(largeEnough)
        .or(() -> riseUnderDailyCycle(noise, largeEnough));
  }

  public long start() {
    return start;
  }

  public boolean isLate(long time) {
    return time > start && time - start >= LATE * (end - start);
  }

  /** Whether they end no more than a step before this time. */
  public boolean isNearItsEnd(long time) {
    return time - end <= (end - start) / values.length + TimeUnit.SECONDS.toNanos(5);
  }

  /** The steps that are nearest to these times, and those between them. */
  public Levels between(long from, long to) {
    int first = indexOf(Math.max(start, from));
    int last = Math.max(first, indexOf(to));
    return new Levels(timeOf(first), timeOf(last), Arrays.copyOfRange(values, first, last + 1));
  }

  public Levels atMost(double most) {
    return new Levels(
        start, end, Arrays.stream(values).map(each -> Math.min(each, most)).toArray());
  }

  /** Minus infinity if no step is that early. */
  public double highestBefore(long time) {
    return Arrays.stream(values, 0, indexOf(time)).max().orElse(Double.NEGATIVE_INFINITY);
  }

  /** What was gained from this time on and never given back, steadily or not. */
  public double gainSince(long time) {
    return last() - lowest(time, end);
  }

  public double last() {
    return values[values.length - 1];
  }

  /** Whether each third of the time from this one on has a good part of the gain. */
  public boolean risesThroughout(long from) {
    long third = (end - from) / 3;
    double whole = gainSince(from);
    double lastTwo = gainSince(from + third);
    double last = gainSince(from + 2 * third);
    return Math.min(whole - lastTwo, Math.min(lastTwo - last, last)) >= whole / 10;
  }

  double lowest(long from, long to) {
    return Arrays.stream(values, indexOf(from), indexOf(Math.max(from, to)) + 1)
        .min()
        .orElseThrow();
  }

  long timeOf(int index) {
    return start + Math.round((end - start) * (index / Math.max(1.0, values.length - 1)));
  }

  /**
   * The mean of the last 24 hours has no daily cycle. It turns a jump into a ramp of one day, so a
   * rise must last well beyond that, and it must not be small beside the cycle.
   */
  private Optional<Rise> riseUnderDailyCycle(double noise, Predicate<Rise> largeEnough) {
    if (end - start < 5 * DAY / 2) {
      return Optional.empty();
    }
    int day = Math.max(1, indexOf(start + DAY));
    double[] means = new double[values.length - day + 1];
    Arrays.setAll(means, i -> Arrays.stream(values, i, i + day).sum() / day);
    var all = Arrays.stream(values).summaryStatistics();
    double least = (all.getMax() - all.getMin()) / 8;
    return new GrowthRule(new Levels(timeOf(day - 1), end, means), noise)
        .steadyRise(
            largeEnough.and(
                rise -> rise.end() - rise.onset() > 3 * DAY / 2 && rise.gain() >= least));
  }

  private int indexOf(long time) {
    double share = (time - start) / (double) Math.max(1, end - start);
    return (int) Math.round(Math.max(0, Math.min(1, share)) * (values.length - 1));
  }
}

package dev.memwake.analyzer.growth;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Predicate;

/** A figure at equal steps of time, from one moment to another, in nanoseconds since the epoch. */
public final class Levels {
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
    return new GrowthRule(this, noise).steadyRise(largeEnough);
  }

  /** What was gained from this time on and never given back, steadily or not. */
  public double gainSince(long time) {
    return last() - lowest(time, end);
  }

  double last() {
    return values[values.length - 1];
  }

  double lowest(long from, long to) {
    return Arrays.stream(values, indexOf(from), indexOf(Math.max(from, to)) + 1)
        .min()
        .orElseThrow();
  }

  long timeOf(int index) {
    return start + Math.round((end - start) * (index / Math.max(1.0, values.length - 1)));
  }

  private int indexOf(long time) {
    double share = (time - start) / (double) Math.max(1, end - start);
    return (int) Math.round(Math.max(0, Math.min(1, share)) * (values.length - 1));
  }
}

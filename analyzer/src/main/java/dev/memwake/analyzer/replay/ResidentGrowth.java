package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Resident.Part;
import dev.memwake.analyzer.model.Resident.Sample;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Applies the growth rule to parts of the resident size, as docs/analyzer.md states it.
 *
 * @param samples by time, and not empty
 */
record ResidentGrowth(NavigableMap<Long, Level> samples) {
  private static final int FEWEST_SAMPLES = 8;

  /** One for each percent of the time, so that the rule looks exactly where it means to. */
  private static final int FEWEST_LEVELS = 101;

  /** Any JVM's compilers and tables take some megabytes as it warms up. */
  private static final long LARGE = 24 << 20;

  /** A sample, and the native memory that was mapped but not resident then. */
  record Level(Sample sample, long untouched) {}

  /** The rise of the untracked part, if it is more than the JVM and these bytes can account for. */
  Optional<Growth> unexplained(long explained) {
    if (!samples.values().stream()
        .allMatch(level -> level.sample().parts().containsKey(Part.UNTRACKED))) {
      return Optional.empty();
    }
    long nanos = samples.lastKey() - samples.firstKey();
    return largeRise(Part.UNTRACKED, jvmsOwnRise() + firstTouches() + explained)
        .map(rise -> rise.over(nanos));
  }

  boolean ofFreeSpace() {
    return largeRise(Part.MALLOC_FREE, jvmsOwnRise()).isPresent();
  }

  /** A figure at a time, on the line between the samples round it. */
  static <T> long between(NavigableMap<Long, T> samples, long time, ToLongFunction<T> figure) {
    var before = Objects.requireNonNullElse(samples.floorEntry(time), samples.firstEntry());
    var after = Objects.requireNonNullElse(samples.ceilingEntry(time), samples.lastEntry());
    long from = figure.applyAsLong(before.getValue());
    long to = figure.applyAsLong(after.getValue());
    double share =
        (time - before.getKey()) / (double) Math.max(1, after.getKey() - before.getKey());
    return from + Math.round(share * (to - from));
  }

  /** One part may rise only because an estimate of another falls, so their sums must rise too. */
  private Optional<Rise> largeRise(Part part, double allowance) {
    if (samples.size() < FEWEST_SAMPLES) {
      return Optional.empty();
    }
    double least = LARGE + samples.lastEntry().getValue().sample().resident() / 32.0 + allowance;
    double together =
        Math.min(
            gain(Part.MALLOC_FREE, Part.UNTRACKED),
            gain(Part.TRACKED, Part.OVERHEAD, Part.MALLOC_FREE, Part.UNTRACKED));
    return Rise.of(levels(sumOf(part)), 0).filter(rise -> Math.min(rise.gain(), together) > least);
  }

  /**
   * The JVM's own native memory follows its other parts: a collector's tables and remembered sets
   * follow the heap, symbols and compilers' arenas the classes and code, and buffers the threads.
   */
  private double jvmsOwnRise() {
    return gain(Part.HEAP) / 8 + 2 * gain(Part.METASPACE_AND_CODE) + gain(Part.THREAD_STACKS);
  }

  /**
   * A tracked block or a buffer of JFR's counts whole from its birth, but comes in page by page.
   */
  private double firstTouches() {
    ToLongFunction<Level> counted = sumOf(Part.TRACKED, Part.OVERHEAD);
    long most = samples.values().stream().mapToLong(counted).max().orElseThrow();
    return Math.min((double) most, Rise.gainOf(levels(level -> -level.untouched())));
  }

  private double gain(Part... parts) {
    return Rise.gainOf(levels(sumOf(parts)));
  }

  private static ToLongFunction<Level> sumOf(Part... parts) {
    return level -> Stream.of(parts).mapToLong(level.sample()::known).sum();
  }

  /** A figure at equal steps of time. */
  private double[] levels(ToLongFunction<Level> figure) {
    long first = samples.firstKey();
    double[] levels = new double[Math.max(FEWEST_LEVELS, samples.size())];
    double step = (samples.lastKey() - first) / (levels.length - 1.0);
    Arrays.setAll(levels, i -> (double) between(samples, first + Math.round(i * step), figure));
    return levels;
  }
}

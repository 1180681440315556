package dev.memwake.analyzer.growth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Generated curves with known truths. Each has a random length, resolution and base, and a warm-up
 * in its first fifth. Time runs from 0 to 1, and the shape under test has a height of about 1.
 */
class GrowthRuleTest {
  private static final int CURVES = 1000;

  record Family(String name, Function<Random, DoubleUnaryOperator> shapes) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Family> growing() {
    return Stream.of(
        new Family("from any onset", random -> ramp(random.nextDouble(0, 0.7), 1)),
        new Family("until just before the end", random -> ramp(0, random.nextDouble(0.94, 1))),
        new Family(
            "with a pause",
            random -> paused(random.nextDouble(0.4, 0.6), random.nextDouble(0, 0.22))),
        new Family("ever faster", random -> power(random.nextDouble(1, 3))),
        new Family(
            "in steps",
            random -> bursts(random.nextDouble(0, 0.5), random.nextDouble(5, 20), 0.001)),
        new Family(
            "in bursts",
            random ->
                bursts(
                    random.nextDouble(0, 0.5),
                    random.nextDouble(5, 20),
                    random.nextDouble(0.1, 0.5))),
        new Family(
            "beside one large step", random -> sum(ramp(0, 1), step(random.nextDouble()), 10)),
        new Family(
            "after a long warm-up",
            random -> sum(ramp(0.65, 1), ramp(0, random.nextDouble(0.2, 0.5)), 10)));
  }

  /** Chance makes a few of these look as if they were levelling off. */
  static Stream<Family> growingUnevenly() {
    return Stream.of(
        new Family(
            "at random moments",
            random -> arrivals(random, 300, ramp(random.nextDouble(0, 0.5), 1))),
        new Family(
            "under a larger sawtooth",
            random ->
                sum(ramp(0, 1), sawtooth(random.nextDouble(12, 40)), random.nextDouble(1, 5))));
  }

  static Stream<Family> bounded() {
    return Stream.of(
        new Family("a cache that fills", random -> ramp(0, random.nextDouble(0.1, 0.85))),
        new Family(
            "a cache that fills late",
            random -> ramp(random.nextDouble(0.3, 0.6), random.nextDouble(0.65, 0.85))),
        new Family(
            "a cache that fills ever more slowly",
            random -> saturating(random.nextDouble(0.05, 0.9))),
        new Family(
            "the same, at random moments",
            random -> arrivals(random, 1000, saturating(random.nextDouble(0.05, 0.33)))),
        new Family(
            "the same, from a late start",
            random ->
                saturating(random.nextDouble(0.03, 0.2))
                    .compose(ramp(random.nextDouble(0.3, 0.6), 1))),
        new Family("sawtooth", random -> sawtooth(random.nextDouble(1.5, 40))),
        new Family(
            "a full cache under a sawtooth",
            random ->
                sum(ramp(0, random.nextDouble(0.1, 0.7)), sawtooth(random.nextDouble(8, 40)), 1)),
        new Family("one step", random -> step(random.nextDouble())),
        new Family(
            "three steps",
            random ->
                sum(
                    sum(step(random.nextDouble()), step(random.nextDouble()), 1),
                    step(random.nextDouble()),
                    1)),
        new Family(
            "warm-up and one late step",
            random ->
                sum(saturating(random.nextDouble(0.05, 0.4)), step(random.nextDouble(0.8, 1)), 1)),
        new Family("a brief climb at the end", random -> ramp(random.nextDouble(0.88, 0.99), 1)),
        new Family(
            "all given back", random -> sum(ramp(0, 1), step(random.nextDouble(0.9, 0.99)), -1)));
  }

  @ParameterizedTest
  @MethodSource("growing")
  void isFound(Family family) {
    assertThat(seedsWithARise(family)).hasSize(CURVES);
  }

  @ParameterizedTest
  @MethodSource("growingUnevenly")
  void isNearlyAlwaysFound(Family family) {
    assertThat(seedsWithARise(family)).hasSizeGreaterThan(CURVES * 97 / 100);
  }

  @ParameterizedTest
  @MethodSource("bounded")
  void isNoRise(Family family) {
    assertThat(seedsWithARise(family)).isEmpty();
  }

  @Test
  void aRiseHasItsOnsetAndItsRate() {
    var random = new Random(1);
    for (int curve = 0; curve < CURVES; curve++) {
      // After a shorter pause than this, the rise may count as one with the warm-up.
      double onset = random.nextDouble(0.36, 0.7);
      Levels levels = levels(random, ramp(onset, 1));

      Rise rise = levels.rise(0, any -> true).orElseThrow();
      double gainOfAStep = 1 / ((1 - onset) * levels.values.length);

      assertThat(rise.onset() / (double) levels.end).isCloseTo(onset, within(0.01));
      assertThat(rise.perSecond() * (double) rise.duration().toMillis() / 1e3)
          .isCloseTo(1, within(2 * gainOfAStep));
    }
  }

  /** A caller's least size is taken to be a twentieth of the shape's height. */
  private static List<Integer> seedsWithARise(Family family) {
    var seeds = new Random(family.name().hashCode());
    return seeds
        .ints(CURVES)
        .filter(
            seed -> {
              var random = new Random(seed);
              return levels(random, family.shapes().apply(random))
                  .rise(0, rise -> rise.gain() > 0.05)
                  .isPresent();
            })
        .boxed()
        .toList();
  }

  /** Like a replay, it keeps the lowest level of each step. */
  private static Levels levels(Random random, DoubleUnaryOperator shape) {
    DoubleUnaryOperator all =
        sum(shape, ramp(0, random.nextDouble(0.01, 0.15)), random.nextDouble(0, 20));
    double base = random.nextDouble(0, 100);
    double[] floors = new double[random.nextInt(128, 257)];
    Arrays.setAll(
        floors,
        step ->
            base
                + IntStream.range(0, 8)
                    .mapToDouble(part -> all.applyAsDouble((step + part / 8.0) / floors.length))
                    .min()
                    .orElseThrow());
    return new Levels(0, TimeUnit.SECONDS.toNanos(random.nextInt(12, 300)), floors);
  }

  private static DoubleUnaryOperator ramp(double from, double to) {
    return t -> Math.max(0, Math.min(1, (t - from) / (to - from)));
  }

  private static DoubleUnaryOperator paused(double at, double length) {
    return t -> t - Math.max(0, Math.min(length, t - at));
  }

  private static DoubleUnaryOperator step(double at) {
    return t -> t < at ? 0 : 1;
  }

  private static DoubleUnaryOperator power(double exponent) {
    return t -> Math.pow(t, exponent);
  }

  private static DoubleUnaryOperator saturating(double timeConstant) {
    return t -> 1 - Math.exp(-t / timeConstant);
  }

  private static DoubleUnaryOperator sawtooth(double teeth) {
    return t -> t * teeth % 1;
  }

  /** Each burst takes the given share of its period. */
  private static DoubleUnaryOperator bursts(double onset, double count, double share) {
    return t -> {
      double periods = count * ramp(onset, 1).applyAsDouble(t);
      return (Math.floor(periods) + Math.min(1, periods % 1 / share)) / count;
    };
  }

  /** So many equal blocks, born at random under a curve that goes from 0 to at most 1. */
  private static DoubleUnaryOperator arrivals(
      Random random, int blocks, DoubleUnaryOperator curve) {
    double[] heights = random.doubles(blocks).sorted().toArray();
    return t ->
        Math.abs(Arrays.binarySearch(heights, curve.applyAsDouble(t)) + 1) / (double) blocks;
  }

  private static DoubleUnaryOperator sum(
      DoubleUnaryOperator one, DoubleUnaryOperator other, double times) {
    return t -> one.applyAsDouble(t) + times * other.applyAsDouble(t);
  }
}

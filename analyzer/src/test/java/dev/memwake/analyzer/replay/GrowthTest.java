package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.model.event.BlockEvent;
import dev.memwake.analyzer.replay.FakeLedger.Block;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Growth is a steady rise from some onset to the end, and nothing that only looks like one. */
class GrowthTest {
  private static final int TICKS = 1000;

  /** A site's live blocks at each share of a ten-second recording. */
  record Shape(String name, DoubleUnaryOperator blocks) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Shape> growing() {
    return Stream.of(
        new Shape("steady", t -> 1000 * t),
        new Shape("slow, on a large base", t -> 20_000 + 30 * t),
        new Shape("after start-up", t -> Math.max(0, 1000 * (t - 0.25))),
        new Shape("after a large warm-up", t -> Math.min(5000, 50_000 * t) + 200 * t),
        new Shape("until just before the end", t -> 1000 * Math.min(t, 0.93)),
        new Shape("in bursts", t -> 100 * Math.floor(t * 10 - 1e-9)),
        new Shape("in the last third", t -> Math.max(0, 1000 * (t - 0.66))),
        new Shape("ever faster", t -> 1000 * t * t),
        new Shape("under a larger sawtooth", t -> 100 * t + Math.round(t * TICKS) % 50 * 40),
        new Shape("with one large step", t -> 500 * t + (t > 0.5 ? 5000 : 0)));
  }

  static Stream<Shape> notGrowing() {
    return Stream.of(
        new Shape("flat", t -> 100),
        new Shape("warm-up", t -> 1000 * Math.min(t, 0.4)),
        new Shape("long warm-up", t -> 1000 * Math.min(t, 0.85)),
        new Shape("cache that fills ever more slowly", t -> 1000 * (1 - Math.exp(-t))),
        new Shape("sawtooth", t -> 1000 * (t * 3.9 % 1)),
        new Shape("sawtooth that falls once", t -> 1000 * (t * 1.9 % 1)),
        new Shape("one late step", t -> t > 0.9 ? 1000 : 10),
        new Shape("a few lazy blocks", t -> Math.floor(t * 5.5)),
        new Shape("all freed at the end", t -> t < 0.999 ? 1000 * t : 0));
  }

  @ParameterizedTest
  @MethodSource("growing")
  void isAFinding(Shape shape) {
    assertThat(follow(shape.blocks(), 10, 1000, 1).findings())
        .extracting(Finding::kind)
        .containsExactly(Kind.GROWTH);
  }

  @ParameterizedTest
  @MethodSource("notGrowing")
  void isNoFinding(Shape shape) {
    assertThat(follow(shape.blocks(), 10, 1000, 1).findings()).isEmpty();
  }

  @Test
  void aGrowthsRateTimesItsDurationIsItsSize() {
    var late = new FakeLedger();
    int origin = late.origin("a.B.load");
    for (int tick = 180; tick < 1000; tick++) {
      late.at(tick / 100.0);
      late.allocate(origin, 1000);
    }
    Growth growth = Objects.requireNonNull(late.dump().findings().get(0).growth());

    assertThat(growth.began().toMillis()).isBetween(1700L, 1900L);
    assertThat(growth.perSecond() * (double) growth.over().toMillis() / 1e3)
        .isCloseTo(820_000, withinPercentage(2));
  }

  @Test
  void hasItsRateAndTheAgesOfItsBlocks() {
    Growth growth = follow(t -> 1000 * t, 3600, 360, 1).findings().get(0).growth();

    assertThat(growth.perSecond()).isCloseTo(100, withinPercentage(2));
    assertThat(growth.ages().median().toMinutes()).isBetween(29L, 30L);
  }

  @Test
  void handlesOfUnknownSizeGrowByCount() {
    Finding finding = follow(t -> 1000 * t, 10, Amount.UNKNOWN, 1).findings().get(0);

    assertThat(finding.amount()).isEqualTo(new Amount(1000, Amount.UNKNOWN));
    assertThat(finding.growth().perSecond()).isCloseTo(100, withinPercentage(2));
  }

  @ParameterizedTest(name = "{0} blocks of {1} bytes: {2}")
  @CsvSource({
    "27, 16, false",
    "1000, 16, false",
    "1000, 32, true",
    "14, 100000, false", // a buffer for each worker
    "14, 1000000, true",
    "30, " + Amount.UNKNOWN + ", false",
    "50, " + Amount.UNKNOWN + ", true"
  })
  void hasALeastSize(int blocks, long size, boolean grows) {
    assertThat(follow(t -> blocks * t, 10, size, 1).findings()).hasSize(grows ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource({"20000, CLEAN", "200000, FINDINGS"})
  void aPoolMayGrowByWhatMemwakeHoldsBack(long bytesPerTick, Verdict verdict) {
    var ledger = new FakeLedger();
    int pool = ledger.origin("a.A.pool", State.POOL, false);
    ledger.source = "netty";
    int buffers = ledger.origin("a.A.echo");
    eachTick(
        ledger,
        tick -> {
          ledger.allocate(pool, bytesPerTick);
          ledger.free(ledger.allocate(buffers, 1000));
        });

    assertThat(ledger.dump().verdict()).isEqualTo(verdict);
  }

  @Test
  void sitesThatFillOneCollectionAreOneFindingAndTheLargestComesFirst() {
    var ledger = new FakeLedger();
    int header = ledger.origin("a.A.header");
    int body = ledger.origin("a.A.body");
    int other = ledger.origin("a.A.other");
    ledger.judge(header, State.LIVE, HeldBy.parse("static a.A.PAGES\nin a Map\na.Page.header"));
    ledger.judge(body, State.LIVE, HeldBy.parse("static a.A.PAGES\nin a Map\na.Page.body"));
    ledger.judge(other, State.LIVE, HeldBy.parse("static a.A.OTHERS\nin a Map"));
    ledger.fault(1, Kind.LEAK, "collected", "a.A.leak", null, 1);
    eachTick(ledger, tick -> Map.of(header, 100, body, 900, other, 500).forEach(ledger::allocate));

    List<Finding> findings = ledger.dump().findings();

    assertThat(findings)
        .extracting(Finding::site)
        .containsExactly("a.A.body", "a.A.other", "a.A.leak");
    assertThat(findings.get(0).lines())
        .containsOnlyKeys("a.A.body(A.java:1)", "a.A.header(A.java:1)");
    assertThat(findings.get(0).growth().perSecond()).isCloseTo(100_000, withinPercentage(2));
  }

  @Test
  void needsFiveSeconds() {
    assertThat(follow(t -> 1000 * t, 4.9, 100, 1).findings()).isEmpty();
  }

  /** Blocks come and go at random, and may live as long as the recording. */
  @ParameterizedTest
  @ValueSource(floats = {1, 500})
  void steadyPopulationIsNoFinding(float weight) {
    var random = new Random(1);
    for (int round = 0; round < 500; round++) {
      var ledger = new FakeLedger();
      int site = ledger.origin("a.A.site");
      List<Block> live = new ArrayList<>();
      int mean = 10 + random.nextInt(300);
      double rate = Math.min(1, mean / (20.0 + random.nextInt(480)));
      IntStream.range(0, mean).forEach(i -> live.add(ledger.allocate(site, 10_000, weight)));
      eachTick(
          ledger,
          tick -> {
            if (random.nextDouble() < rate / 2) {
              live.add(ledger.allocate(site, 10_000, weight));
            }
            if (random.nextDouble() < rate / 2 * live.size() / mean) {
              ledger.free(live.remove(random.nextInt(live.size())));
            }
          });

      assertThat(ledger.dump().findings()).as("round %d", round).isEmpty();
    }
  }

  @Test
  void sampledLeakIsAFinding() {
    assertThat(follow(t -> 60 * t, 10, 100, 500).findings()).hasSize(1);
  }

  @Test
  void leakingSiteAndThePoolUnderItAreOneFinding() {
    var ledger = new FakeLedger();
    int site = ledger.origin("a.A.leak");
    int pool = ledger.origin("a.A.pool", State.POOL, false);
    ledger.fault(1, Kind.LEAK, "collected", "a.A.leak", null, 1);
    eachTick(ledger, tick -> List.of(site, pool).forEach(origin -> ledger.allocate(origin, 100)));

    assertThat(ledger.dump().findings()).extracting(Finding::kind).containsExactly(Kind.LEAK);
  }

  @Test
  void poolThatGrowsIsBlamedOnTheSiteThatFillsItHoweverUnevenItsSamples() {
    var ledger = new FakeLedger();
    int site = ledger.origin("a.A.keep", State.LIVE, false, true);
    List<Integer> pools =
        List.of(
            ledger.origin("a.A.pool", State.POOL, false),
            ledger.origin("a.A.otherPool", State.POOL, false));
    eachTick(
        ledger,
        tick -> {
          pools.forEach(pool -> ledger.allocate(pool, 100));
          if (tick % (tick < 800 ? 16 : 70) == 0) {
            ledger.allocate(site, 100, 16);
          }
        });

    assertThat(ledger.dump().findings())
        .extracting(Finding::site, finding -> finding.amount().blocks())
        .containsExactly(tuple("a.A.keep", 53L * 16));
  }

  @Test
  void lostFreesAreNoGrowth() {
    var ledger = new FakeLedger();
    int site = ledger.origin("a.A.site");
    ledger.allocate(site, 100);
    eachTick(ledger, tick -> ledger.free(ledger.allocate(site, 100)));
    ledger.steps.removeIf(step -> step.type == BlockEvent.Type.FREE);

    assertThat(ledger.dump().findings()).isEmpty();
  }

  @ParameterizedTest(name = "every {0} ticks, whole heap {1}, threshold {2}: {3}")
  @CsvSource({
    "5000, true, 15, false", // no collection
    "600, true, 15, false", // one, too early to speak for the rest
    "950, true, 15, true",
    "50, true, 15, true",
    "95, false, 15, true", // no block is old enough to be promoted
    "95, false, 2, false",
    "20, false, 15, false"
  })
  void blocksThatTheGcFreesCountOnceItHasSeenThem(
      int period, boolean wholeHeap, int threshold, boolean grows) {
    var ledger = new FakeLedger();
    int site = ledger.origin("a.A.site", State.LIVE, true);
    eachTick(
        ledger,
        tick -> {
          ledger.allocate(site, 100);
          if (tick > 0 && tick % period == 0) {
            ledger.collect(wholeHeap, threshold);
          }
        });
    Analysis analysis = ledger.dump();

    assertThat(analysis.findings()).hasSize(grows ? 1 : 0);
    assertThat(analysis.notes().toString().contains("GC.run")).isEqualTo(!grows);
  }

  @Test
  void garbageWhoseCleanerRunsLateIsNoGrowth() {
    var ledger = new FakeLedger();
    int site = ledger.origin("a.A.site", State.LIVE, true);
    eachTick(ledger, tick -> ledger.allocate(site, 100));
    ledger.collect(true, 15);
    ledger.at(10.5);
    ledger.live().stream().limit(900).forEach(ledger::free);

    assertThat(ledger.dump().findings()).isEmpty();
  }

  @Test
  void garbageWhoseCleanerNeverRunsIsNoGrowth() {
    var ledger = new FakeLedger();
    int site = ledger.origin("a.A.site", State.LIVE, true);
    int garbage = ledger.origin("a.A.site", State.GARBAGE, true);
    eachTick(
        ledger,
        tick -> {
          ledger.allocate(site, 100);
          if (tick % 95 == 0) {
            ledger.collect(true, 15);
          } else if (tick % 95 == 30) {
            ledger.live().stream()
                .filter(block -> block.origin() == site && block.id() <= tick - 30)
                .forEach(block -> ledger.reclassify(block, garbage));
          }
        });

    assertThat(ledger.dump().findings()).isEmpty();
  }

  @Test
  void garbageThatOutlivesACollectionDuringTheSearchIsNoGrowth() {
    var ledger = new FakeLedger();
    int site = ledger.origin("a.A.site", State.LIVE, false);
    for (int tick = 1; tick <= 1000; tick++) {
      ledger.at(tick / 100.0);
      ledger.allocate(site, 4096);
    }
    ledger.judge(site, State.GARBAGE, HeldBy.NOTHING);
    ledger.takeCensus();
    ledger.at(10.1);
    ledger.collect(false, 15);
    ledger.at(10.5);
    ledger.endChunk();

    assertThat(ledger.analysis().findings()).isEmpty();
  }

  private static void eachTick(FakeLedger ledger, IntConsumer action) {
    for (int tick = 0; tick <= TICKS; tick++) {
      ledger.at(10.0 * tick / TICKS);
      action.accept(tick);
    }
  }

  private static Analysis follow(
      DoubleUnaryOperator blocks, double seconds, long size, float weight) {
    var ledger = new FakeLedger();
    int site = ledger.origin("a.A.site");
    List<Block> live = new ArrayList<>();
    for (int tick = 0; tick <= TICKS; tick++) {
      ledger.at(seconds * tick / TICKS);
      long wanted = Math.max(0, Math.round(blocks.applyAsDouble((double) tick / TICKS)));
      while (live.size() < wanted) {
        live.add(ledger.allocate(site, size, weight));
      }
      while (live.size() > wanted) {
        ledger.free(live.remove(live.size() - 1));
      }
    }
    return ledger.dump();
  }
}

package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.Event.MallocTracking;
import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the process's rise proves of sites, and what else is said to explain it. */
class ProvenGrowthTest extends FakeProcess {
  @Test
  void aSiteThatIsTrackedLateIsProvenByTheProcessAndCoversItsWholeRise() {
    int site = profiled("malloc", "a.B.scale", "scale(libimage.so)");

    Analysis analysis = trackFromTick(30, tick -> inUse += 8, tick -> sample(site, 32));

    assertThat(analysis.findings()).map(Finding::site).containsExactly("a.B.scale");
    Growth growth = Objects.requireNonNull(analysis.findings().get(0).growth());
    assertThat(growth.perSecond() / MIB).isBetween(14.0, 18.0);
    assertThat(analysis.gaps()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"malloc", "jvm"})
  void aSampledSiteThatRisesInAFlatProcessIsNoAlarm(String source) {
    int site = profiled(source, "a.B.cache", "fill(libcache.so)");

    assertThat(trackFromTick(5, tick -> {}, tick -> sample(site, 32)).verdict())
        .isEqualTo(Verdict.CLEAN);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 128})
  void aSiteThatGainsFarLessOrFarMoreThanTheProcessIsNotAccused(int samplesEachTick) {
    int site = profiled("malloc", "a.B.cache", "fill(libcache.so)");

    Analysis analysis =
        trackFromTick(15, tick -> inUse += 8, tick -> sample(site, samplesEachTick));

    assertThat(analysis.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void aSiteThatMayBeFreedUnseenIsProvenByTheProcess() {
    malloc = MallocTracking.ON;
    freeKnown = false;
    ledger.source = "malloc";
    int site = ledger.origin("a.B.lookUp");
    ledger.judge(site, State.POSSIBLY_LEAKED, HeldBy.NOTHING);

    Analysis analysis = record(tick -> allocate(site, 3));

    assertThat(analysis.findings()).map(Finding::site).containsExactly("a.B.lookUp");
    assertThat(analysis.gaps()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void soIsASmallOneButOnlyIfTheProcessGainedAsMuch(boolean gained) {
    malloc = MallocTracking.ON;
    ledger.source = "malloc";
    int site = ledger.origin("a.B.lookUp");
    ledger.judge(site, State.POSSIBLY_LEAKED, HeldBy.NOTHING);

    Analysis analysis =
        record(
            tick -> {
              ledger.allocate(site, MIB / 8);
              inUse += gained && tick % 8 == 0 ? 1 : 0;
            });

    assertThat(analysis.verdict()).isEqualTo(gained ? Verdict.FINDINGS : Verdict.INCONCLUSIVE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void monitorsAreJudgedByTheirPeaksIfTheProcessGoesOnRising(boolean goesOn) {
    int site = profiled("jvm", "a.B.lock", "ObjectSynchronizer::inflate(libjvm.so)");

    Analysis analysis =
        trackFromTick(
            10,
            tick -> inUse += tick < 4 || (goesOn && tick % 14 == 0) ? 20 : 0,
            tick -> {
              if (tick % 3 == 0) {
                ledger.live().forEach(ledger::free);
              } else {
                sample(site, 160);
              }
            });

    assertThat(analysis.gaps()).isEmpty();
    assertThat(analysis.findings())
        .map(finding -> finding.site() + " " + finding.amount().bytes() / MIB)
        .isEqualTo(goesOn ? List.of("a.B.lock 80") : List.of());
  }

  @Test
  void handlesOfUnknownSizeThatPileUpExplainTheRise() {
    int handles = ledger.origin("a.B.open");

    Analysis analysis = record(tick -> openHandles(handles));

    assertThat(analysis.findings()).map(Finding::site).containsExactly("a.B.open");
    assertThat(analysis.gaps()).isEmpty();
    assertThat(analysis.notes()).anyMatch(note -> note.matches(".*a.B.open .* KiB each."));
  }

  @Test
  void handlesThatMayBeGarbageAreNamedButAreNoFinding() {
    int handles = ledger.origin("a.B.open", State.LIVE, true);

    Analysis analysis = record(tick -> openHandles(handles));

    assertThat(analysis.findings()).isEmpty();
    assertOneGap(analysis, "handles from a.B.open", "close each one");
  }

  @Test
  void aRisingLiveSetPointsToAHeapDump() {
    Analysis analysis =
        record(tick -> ledger.events.add(new Event.HeapSize(ledger.now(), 0, 5 * MIB * tick)));

    assertThat(analysis.verdict()).isEqualTo(Verdict.CLEAN);
    assertThat(analysis.notes()).anyMatch(note -> note.contains("GC.heap_dump"));
  }

  @Test
  void theCategoryOfNativeMemoryTrackingThatRoseMostIsNamed() {
    Analysis analysis =
        record(
            tick ->
                categories =
                    Map.of("Java Heap", 9 * MIB * tick, "Symbol", 2 * MIB * tick, "GC", 99 * MIB));

    assertThat(analysis.notes()).anyMatch(note -> note.contains("category \"Symbol\""));
  }

  private int profiled(String source, String site, String function) {
    ledger.source = source;
    ledger.newestFrame = function;
    return ledger.origin(site, State.LIVE, false, true);
  }

  private Analysis trackFromTick(int first, IntConsumer always, IntConsumer whileTracking) {
    return record(
        tick -> {
          always.accept(tick);
          malloc = tick < first ? MallocTracking.WAITING : MallocTracking.STARTED;
          if (tick >= first) {
            whileTracking.accept(tick);
          }
        });
  }

  /** Each stands for a quarter of a mebibyte. */
  private void sample(int site, int samples) {
    IntStream.range(0, samples).forEach(each -> ledger.allocate(site, 4096, 64));
  }

  private void openHandles(int site) {
    IntStream.range(0, 12).forEach(each -> ledger.allocate(site, Amount.UNKNOWN));
    inUse += 3;
  }
}

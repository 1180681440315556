package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Resident.Part;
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
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Twenty seconds of a process whose parts each test moves. Sizes are in MiB. */
class ResidentTest {
  private static final long MIB = 1 << 20;

  private final FakeLedger ledger = new FakeLedger();
  private final int origin = ledger.origin("a.B.load");
  private long heap = 100;
  private long metaspace = 30;
  private long stacks = 2;
  private long files = 40;
  private long overhead = 10;
  private long free = 5;
  private long untouched = 20;

  /** Tracked or not, beside the free space and the overhead. */
  private long inUse = 300;

  /** The part of that which is not malloc's. */
  private final long mapped = 20;

  private long trackedUntouched;
  private boolean knowsPages = true;
  private double secondsPerTick = 0.5;
  private boolean heapKnown = true;
  private boolean freeKnown = true;
  private MallocTracking malloc = MallocTracking.OFF;
  private Map<String, Long> categories = Map.of();

  @Test
  void aSteadyUntrackedRiseIsInconclusiveAndNamesTheNextFlag() {
    Analysis analysis = record(tick -> inUse += 3);

    assertThat(analysis.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(analysis.gaps().get(0).message()).contains("6.0 MiB a second", "malloc=auto");
    assertThat(resident(analysis).rose()).containsExactly(Part.UNTRACKED);
  }

  @Test
  void thePartsAddUpToTheWhole() {
    ledger.allocate(origin, 50 * MIB);
    Resident.Sample last = resident(record(tick -> {})).last();

    assertThat(last.parts().values().stream().mapToLong(bytes -> bytes).sum())
        .isEqualTo(last.residentBytes());
    assertThat(Stream.of(Part.values()).map(part -> last.of(part) / MIB))
        .containsExactly(99L, 30L, 2L, 40L, 11L, 50L, 5L, 20L, 230L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLargeBlockThatIsHardlyWrittenTakesNoBlame(boolean byPage) {
    knowsPages = byPage;
    ledger.allocate(origin, 2000 * MIB);
    trackedUntouched = 1984;
    untouched += 1984;

    Analysis analysis = record(tick -> inUse += 3);

    assertOneGap(analysis, "No tracked block explains it");
    assertThat(resident(analysis).last().of(Part.UNTRACKED))
        .isEqualTo(byPage ? 384 * MIB : Amount.UNKNOWN);
  }

  @Test
  void withMallocTrackedTheAdviceMovesOn() {
    malloc = MallocTracking.ON;

    assertThat(record(tick -> inUse += 3).gaps().get(0).message())
        .contains("mmap")
        .doesNotContain("malloc=");
  }

  @Test
  void aHeapThatIsTouchedForTheFirstTimeTakesItsCollectorsTablesAlong() {
    Analysis analysis =
        record(
            tick -> {
              heap += 100;
              inUse += 10;
            });

    assertThat(analysis.gaps()).isEmpty();
    assertThat(resident(analysis).rose()).containsExactly(Part.HEAP);
  }

  @Test
  void aWarmingJitIsNoAlarm() {
    assertClean(
        tick -> {
          metaspace += tick % 2;
          inUse += 1 + tick % 2;
        });
  }

  @Test
  void aFillingQuarantineAndMappedFilesAreNoAlarm() {
    assertClean(
        tick -> {
          overhead += 5;
          files += 50;
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTrackedBlockThatIsWrittenPageByPageIsNoAlarm(boolean byPage) {
    knowsPages = byPage;
    trackedUntouched = 200;
    ledger.allocate(origin, 200 * MIB);
    untouched += 200;

    assertClean(
        tick -> {
          inUse += 5;
          untouched -= 5;
          trackedUntouched -= 5;
        });
  }

  @Test
  void trackedBlocksThatAreFreedButStayResidentAreNoAlarm() {
    freeKnown = false;
    List<FakeLedger.Block> blocks =
        Stream.generate(() -> ledger.allocate(origin, 5 * MIB)).limit(40).toList();

    assertClean(tick -> ledger.free(blocks.get(tick)));
  }

  @Test
  void aRiseThatLevelsOffIsNoAlarm() {
    assertClean(tick -> inUse += tick < 25 ? 20 : 0);
  }

  @Test
  void aRiseThatIsGivenBackAtTheEndIsNoAlarm() {
    assertClean(tick -> inUse = tick < 39 ? inUse + 20 : 300);
  }

  @Test
  void aSmallRiseIsNoAlarm() {
    assertClean(tick -> inUse += tick % 2);
  }

  @Test
  void risingFreeSpaceIsNamedThoughItIsSeldomMeasured() {
    Analysis analysis =
        record(
            tick -> {
              free += 3;
              freeKnown = tick % 8 == 7;
            });

    assertOneGap(analysis, "no line is to blame", "System.trim_native_heap");
    assertThat(resident(analysis).fragmented()).isTrue();
    assertThat(resident(analysis).first().of(Part.MALLOC_FREE)).isEqualTo(Amount.UNKNOWN);
  }

  @Test
  void withoutTheHeapsSizeNothingIsCalledUntracked() {
    heapKnown = false;
    Analysis analysis = record(tick -> heap += 20);

    assertOneGap(analysis, "may be the Java heap");
    assertThat(Stream.of(Part.HEAP, Part.UNTRACKED)).noneMatch(resident(analysis).last()::has);
  }

  @Test
  void theJdksOwnSamplesGiveOnlyTheWhole() {
    for (int second = 0; second < 20; second++) {
      ledger.at(second);
      ledger.events.add(new Event.ResidentSize(ledger.now(), 100 * MIB * second));
    }
    Analysis analysis = ledger.dump();

    assertOneGap(analysis, "100.0 MiB a second", "Its parts were not measured");
    assertThat(resident(analysis).last().residentBytes()).isEqualTo(1900 * MIB);
    assertThat(resident(analysis).last().parts().values()).containsOnly(Amount.UNKNOWN);
  }

  @Test
  void aRiseThatBeginsLateIsInconclusive() {
    assertOneGap(record(tick -> inUse += tick < 26 ? 0 : 5), "No tracked block explains it");
  }

  @Test
  void garbageThatPilesUpIsSaidToBeGarbage() {
    int dropped = ledger.origin("a.B.drop", State.GARBAGE, true);

    Analysis analysis = record(tick -> allocate(dropped, 2));

    assertThat(analysis.verdict()).isEqualTo(Verdict.CLEAN);
    assertThat(analysis.notes()).last().asString().contains("a.B.drop", "until a collection runs");
  }

  @Test
  void aFindingCoversItsOwnRise() {
    Analysis analysis = record(tick -> allocate(origin, 3));

    assertThat(analysis.findings()).hasSize(1);
    assertThat(analysis.gaps()).isEmpty();
  }

  @Test
  void aFindingCoversNoMoreThanThat() {
    Analysis analysis =
        record(
            tick -> {
              allocate(origin, 1);
              inUse += 3;
            });

    assertOneGap(analysis, "No tracked block explains it");
  }

  @Test
  void classesThatLoadAsAProgramStartsAreNoAlarm() {
    assertClean(tick -> metaspace += 4);
  }

  @Test
  void classesThatKeepComingForAnHourAreInconclusive() {
    secondsPerTick = 90;

    assertOneGap(record(tick -> metaspace += 2), "VM.classloader_stats");
  }

  @Test
  void withNoSamplesTrackedBlocksAreStillJudgedAndTheRestIsSaidToBeUnchecked() {
    int unproven = ledger.origin("a.B.keep", State.LIVE, true);
    for (int tick = 0; tick < 200; tick++) {
      ledger.at(tick / 10.0);
      ledger.allocate(unproven, MIB);
    }

    Analysis analysis = ledger.dump();

    assertOneGap(analysis, "a.B.keep", "Record for longer");
    assertThat(analysis.notes()).anyMatch(note -> note.contains("was not checked"));
  }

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

  private void allocate(int site, long mebibytes) {
    ledger.allocate(site, mebibytes * MIB);
    inUse += mebibytes;
  }

  private static void assertOneGap(Analysis analysis, String... words) {
    assertThat(analysis.gaps()).hasSize(1).allMatch(Gap::couldHideFinding);
    assertThat(analysis.gaps().get(0).message()).contains(words);
  }

  private void assertClean(IntConsumer change) {
    assertThat(record(change).verdict()).isEqualTo(Verdict.CLEAN);
  }

  private Analysis record(IntConsumer change) {
    for (int tick = 0; tick < 40; tick++) {
      ledger.at(secondsPerTick * (tick + 1));
      change.accept(tick);
      ledger.events.add(
          new Event.ResidentParts(
              ledger.now(),
              (heap + metaspace + stacks + files + overhead + free + inUse) * MIB,
              heapKnown ? heap * MIB : Amount.UNKNOWN,
              metaspace * MIB,
              stacks * MIB,
              files * MIB,
              untouched * MIB,
              knowsPages ? trackedUntouched * MIB : Amount.UNKNOWN,
              freeKnown ? free * MIB : Amount.UNKNOWN,
              freeKnown
                  ? (overhead + free + inUse + trackedUntouched - mapped) * MIB
                  : Amount.UNKNOWN,
              overhead * MIB,
              MIB,
              64 * MIB,
              malloc,
              categories));
    }
    return ledger.dump();
  }

  private static Resident resident(Analysis analysis) {
    return Objects.requireNonNull(analysis.resident());
  }
}

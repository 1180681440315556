package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Resident.Part;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.Event.MallocTracking;
import dev.memwake.format.State;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The parts of resident size, and the gaps for a rise that no finding covers. */
class ResidentTest extends FakeProcess {
  @Test
  void aSteadyUntrackedRiseIsInconclusiveAndNamesTheNextFlag() {
    Analysis analysis = record(tick -> inUse += 3);

    assertThat(analysis.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(analysis.gaps().get(0).message()).contains("6.0 MiB a second", "malloc=auto");
    assertThat(resident(analysis).rose()).containsExactly(Part.UNTRACKED);
  }

  @Test
  void aKilledProcessGetsANextStepThatNeedsNoProcessId() {
    ledger.interim = new Event.Interim(0, 0, 0);
    Analysis analysis =
        record(
            tick -> {
              inUse += 3;
              mapped += 3;
            });

    assertThat(analysis.gaps())
        .anyMatch(gap -> gap.message().contains("strace"))
        .noneMatch(gap -> gap.message().contains("PID"));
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

    assertThat(analysis.gaps()).isEmpty();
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
}

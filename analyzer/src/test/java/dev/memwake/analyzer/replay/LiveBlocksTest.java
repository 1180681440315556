package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.replay.FakeLedger.Block;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** The replay agrees with the ledger, whatever JFR reorders or loses. */
class LiveBlocksTest {
  private FakeLedger ledger;
  private Random random;
  private int tick;
  private long peak;

  @Property(tries = 100, seed = "1")
  void eventsInAnyOrderWithTiedTimesGiveTheExactList(@ForAll long seed) {
    start(seed);
    for (int chunk = 0; chunk < 3; chunk++) {
      work(20);
      // The last chunk is a crash's, which has no census.
      if (chunk < 2) {
        ledger.takeCensus();
        work(20);
      } else {
        ledger.events.add(new Event.Crash(null, List.of()));
      }
      Collections.shuffle(ledger.steps, random);
      ledger.endChunk();
    }
    Analysis analysis = ledger.analysis();

    assertTotalsAreExact(analysis);
    assertThat(analysis.gaps()).isEmpty();
    assertThat(analysis.blocks().complete()).isTrue();
    assertThat(listed(analysis)).containsExactlyInAnyOrderElementsOf(truth());
  }

  @Property(tries = 100, seed = "2")
  void lostEventsLeaveTotalsExactAndAreReported(@ForAll long seed) {
    start(seed);
    work(1);
    ledger.takeCensus();
    ledger.openChunk();
    work(1);
    ledger.takeCensus();
    ledger.endChunk();
    work(1);
    int from = random.nextInt(ledger.steps.size() - 30);
    ledger.steps.subList(from, from + 30).clear();
    Analysis analysis = ledger.dump();

    assertTotalsAreExact(analysis);
    assertThat(analysis.gaps()).extracting(Gap::code).containsExactly("rolled-over", "events-lost");
    assertThat(analysis.verdict()).isEqualTo(Verdict.CLEAN);
    assertThat(analysis.blocks().complete()).isFalse();
  }

  @Property(tries = 100, seed = "3")
  void peakIsExactAndItsSitesAddUpToIt(@ForAll long seed) {
    start(seed);
    work(1);
    Collections.shuffle(ledger.steps, random);
    Analysis analysis = ledger.dump();

    assertThat(analysis.peak().amount().bytes()).isEqualTo(peak);
    assertThat(Collections.max(analysis.timeline().bytesBySource().get("unsafe"))).isEqualTo(peak);
  }

  @Test
  void blocksFromChunksThatRolledAwayCountFromTheStart() {
    start(0);
    Block early = ledger.allocate(0, 1000);
    ledger.takeCensus();
    ledger.openChunk();
    ledger.at(1);
    ledger.allocate(1, 10);
    ledger.at(2);
    ledger.free(early);

    assertThat(ledger.dump().peak().amount()).isEqualTo(new Amount(2, 1010));
  }

  @Test
  void blockWhoseFreeWasLostIsNotListed() {
    start(0);
    ledger.free(ledger.allocate(0, 8));
    ledger.steps.remove(1);
    Analysis analysis = ledger.dump();

    assertThat(analysis.live()).isEmpty();
    assertThat(analysis.blocks().blocks()).isEmpty();
  }

  @Test
  void censusThatLostARowOrItsEndCouldHideAFinding() {
    for (Class<?> lost : List.of(Event.LiveRow.class, Event.CensusEnd.class)) {
      start(0);
      ledger.allocate(0, 8);
      ledger.takeCensus();
      ledger.events.removeIf(lost::isInstance);
      ledger.endChunk();
      Analysis analysis = ledger.analysis();

      assertThat(analysis.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
      assertThat(analysis.live().get(0).amount()).isEqualTo(new Amount(1, 8));
    }
  }

  @Test
  void dropAfterTheLastCensusCouldHideAFinding() {
    start(0);
    ledger.events.addAll(List.of(new Event.DataLoss(), new Event.Crash(null, List.of())));
    ledger.endChunk();

    assertThat(ledger.analysis().verdict()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  private void start(long seed) {
    ledger = new FakeLedger();
    random = new Random(seed);
    tick = 0;
    peak = 0;
    IntStream.range(0, 4).forEach(i -> ledger.origin("a.A.site" + i));
  }

  /** Origin 3 is where blocks move to. So many steps in a row have the same time. */
  private void work(int tied) {
    for (int i = 0; i < 200; i++) {
      ledger.at(++tick / tied / 1e3);
      List<Block> live = ledger.live();
      Block some =
          live.isEmpty()
              ? null
              : live.get(live.size() - 1 - random.nextInt(Math.min(8, live.size())));
      int choice = random.nextInt(10);
      if (some == null || choice < 5) {
        ledger.allocate(random.nextInt(3), random.nextInt(100));
      } else if (choice < 9 || some.origin() == 3) {
        ledger.free(some);
      } else {
        ledger.reclassify(some, 3);
      }
      peak = Math.max(peak, ledger.live().stream().mapToLong(Block::size).sum());
    }
  }

  private void assertTotalsAreExact(Analysis analysis) {
    assertThat(analysis.live().stream().collect(Collectors.toMap(LiveSite::site, LiveSite::amount)))
        .isEqualTo(
            ledger.live().stream()
                .collect(
                    Collectors.toMap(
                        block -> "a.A.site" + block.origin(),
                        block -> new Amount(1, block.size()),
                        Amount::plus)));
  }

  private List<String> truth() {
    return ledger.live().stream().map(block -> block.id() + " a.A.site" + block.origin()).toList();
  }

  private static List<String> listed(Analysis analysis) {
    return analysis.blocks().blocks().stream()
        .map(block -> block.id() + " " + block.site())
        .toList();
  }
}

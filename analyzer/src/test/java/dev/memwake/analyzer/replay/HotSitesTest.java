package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.BlockList;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.LiveSite;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A hot origin's level comes from its samples, its list from its survivors' events. */
class HotSitesTest {
  private final FakeLedger ledger = new FakeLedger();
  private final int hot = ledger.origin("app.Server.read");

  @Test
  void shortLivesCountAndShowInTheTimeline() {
    ledger.at(1);
    ledger.sample(hot, new Amount(10, 5000), new Amount(1_000_000, 500_000_000));
    ledger.at(2);
    ledger.sample(hot, Amount.NONE, new Amount(2_000_000, 1_000_000_000));

    Analysis analysis = ledger.exit();

    assertThat(analysis.runs().get(0).allocated()).isEqualTo(new Amount(2_000_000, 1_000_000_000));
    assertThat(analysis.stacks().get(0).allocated().blocks()).isEqualTo(2_000_000);
    assertThat(analysis.timeline().bytesBySource().get("unsafe")).contains(5000L);
    assertThat(analysis.peak().estimated()).isTrue();
  }

  @Test
  void aCensusGivesThePeakThatSamplesMissedOrOvershot() {
    int cold = ledger.origin("app.Server.start");
    ledger.allocate(cold, 100);
    ledger.at(1);
    ledger.peak(Map.of(hot, new Amount(3, 900), cold, new Amount(1, 100)));
    ledger.sample(hot, new Amount(3, 900), new Amount(50, 9000));
    ledger.at(1.1);
    // The sample is stale by now, so these two seem to have been live together.
    ledger.free(ledger.allocate(cold, 800));
    ledger.takeCensus();
    ledger.endChunk();
    ledger.at(2);
    ledger.sample(hot, new Amount(3, 900), new Amount(60, 9900));
    ledger.free(ledger.allocate(cold, 800));

    Analysis analysis = ledger.exit();

    assertThat(analysis.peak().amount()).isEqualTo(new Amount(4, 1000));
    assertThat(analysis.peak().at()).hasSeconds(1);
    assertThat(analysis.peak().estimated()).isFalse();
  }

  @Test
  void survivorsAreListedAndCountedOnce() {
    for (int second = 1; second <= 60; second++) {
      ledger.at(second);
      ledger.allocate(hot, 1 << 20);
      ledger.sample(hot, new Amount(second, second << 20), new Amount(second * 1000L, 1L << 40));
    }

    Analysis analysis = ledger.dump();

    assertThat(analysis.findings()).map(Finding::amount).containsExactly(new Amount(60, 60 << 20));
    assertThat(analysis.findings().get(0).growth().perSecond()).isBetween(0.9e6, 1.2e6);
    assertThat(analysis.blocks().blocks()).hasSize(60);
    assertThat(analysis.blocks().complete()).isTrue();
  }

  /** The blocks that take their places before the chunk has ended are young, and have no events. */
  @Test
  void aDumpHasWhatItsCensusCountedThoughThatIsReleasedAtOnce() {
    ledger.at(1);
    List<FakeLedger.Block> ring = Stream.generate(() -> ledger.allocate(hot, 8)).limit(5).toList();
    ledger.sample(hot, new Amount(5, 40), new Amount(9000, 72_000));
    ledger.takeCensus();
    ring.forEach(ledger::free);
    ledger.endChunk();

    Analysis analysis = ledger.analysis();

    assertThat(analysis.live()).map(LiveSite::amount).containsExactly(new Amount(5, 40));
    assertThat(analysis.blocks().blocks()).hasSize(5);
    assertThat(analysis.blocks().complete()).isTrue();
  }

  @Test
  void thoseReleasesCountOnceTheRecordingGoesOn() {
    FakeLedger.Block first = ledger.allocate(hot, 8);
    ledger.sample(hot, new Amount(1, 8), new Amount(9000, 72_000));
    ledger.takeCensus();
    ledger.free(first);
    ledger.endChunk();
    ledger.at(1);
    FakeLedger.Block second = ledger.allocate(hot, 8);

    assertThat(ledger.dump().blocks().blocks())
        .map(BlockList.Block::id)
        .containsExactly(second.id());
  }

  /** All of a busy cache's blocks get their events at the last census, which is no rise. */
  @Test
  void theBlocksThatACensusListsAreNoGrowth() {
    Queue<FakeLedger.Block> listed = new ArrayDeque<>();
    for (int step = 1; step <= 100; step++) {
      ledger.at(step / 10.0);
      ledger.sample(hot, new Amount(20, 20 << 20), new Amount(step * 1000L, 1L << 40));
      if (step > 80) {
        listed.add(ledger.allocate(hot, 1 << 20));
      }
    }

    Analysis analysis = ledger.dump();

    assertThat(analysis.findings()).isEmpty();
    assertThat(analysis.blocks().blocks()).hasSameSizeAs(listed);
  }
}

package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.State;
import org.junit.jupiter.api.Test;

/** Growth is judged as things stood before the shutdown began. */
class ShutdownTest {
  private static final HeldBy CACHE = HeldBy.parse("static a.A.CACHE\nin a java.util.HashMap");

  private final FakeLedger ledger = new FakeLedger();

  @Test
  void aHookThatDropsACacheDoesNotHideItsGrowth() {
    int site = fill(true);
    ledger.judge(site, State.REACHABLE, CACHE);
    ledger.beginShutdown();
    ledger.at(10.5);
    ledger.judge(site, State.GARBAGE, HeldBy.NOTHING);

    Analysis analysis = ledger.exit();

    assertGrowthInTheCache(analysis);
    assertThat(analysis.live()).extracting(LiveSite::state).containsExactly(State.GARBAGE);
    assertThat(analysis.notes()).noneMatch(note -> note.contains("garbage"));
  }

  @Test
  void norDoesASlowHookThatFreesIt() {
    ledger.judge(fill(false), State.LIVE, CACHE);
    ledger.beginShutdown();
    ledger.at(30);
    ledger.live().forEach(ledger::free);

    Analysis analysis = ledger.exit();

    assertGrowthInTheCache(analysis);
    assertThat(analysis.live()).isEmpty();
  }

  @Test
  void theLastSearchSpeaksForASiteThatTheFirstPassedOver() {
    int site = fill(true);
    ledger.beginShutdown();
    ledger.at(20);
    ledger.judge(site, State.REACHABLE, CACHE);

    assertGrowthInTheCache(ledger.exit());
  }

  @Test
  void whatWasGarbageAlreadyIsNoGrowth() {
    ledger.judge(fill(true), State.GARBAGE, HeldBy.NOTHING);
    ledger.beginShutdown();

    Analysis analysis = ledger.exit();

    assertThat(analysis.verdict()).isEqualTo(Verdict.CLEAN);
    assertThat(analysis.notes()).anyMatch(note -> note.contains("1,000 blocks of garbage"));
  }

  @Test
  void whatAHookAllocatesIsNoGrowth() {
    ledger.beginShutdown();
    fill(false);

    assertThat(ledger.exit().findings()).isEmpty();
  }

  @Test
  void aRecordingThatStopsDuringTheShutdownIsNotWhole() {
    ledger.beginShutdown();
    ledger.endChunk();

    assertThat(ledger.analysis().verdict()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  private static void assertGrowthInTheCache(Analysis analysis) {
    assertThat(analysis.findings())
        .extracting(Finding::kind, Finding::amount, finding -> finding.first().heldBy())
        .containsExactly(tuple(Kind.GROWTH, new Amount(1000, 100_000), CACHE));
  }

  private int fill(boolean collected) {
    int site = ledger.origin("a.A.load", State.LIVE, collected);
    for (int tick = 1; tick <= 1000; tick++) {
      ledger.at(tick / 100.0);
      ledger.allocate(site, 100);
    }
    return site;
  }
}

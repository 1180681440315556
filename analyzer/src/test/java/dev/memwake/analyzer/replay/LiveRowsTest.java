package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.format.State;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every live row has a reason, and rows in doubt keep a run from being called clean. */
class LiveRowsTest {
  private final FakeLedger ledger = new FakeLedger();
  private final int site = ledger.origin("a.A.open");

  @ParameterizedTest
  @EnumSource
  void aRowWithoutAReasonGetsOne(State state) {
    ledger.allocate(site, 8);
    ledger.judge(site, state, null);

    assertThat(ledger.exit().live().get(0).reason()).matches("[A-Z].{20,80}\\.");
  }

  @Test
  void blocksFromALibrarysLineCountUnderTheirLikelySite() {
    int libraryLine = ledger.origin("org.lib.Memory.take");
    ledger.allocate(libraryLine, 8);
    ledger.allocate(site, 8);
    ledger.likelySites.put(libraryLine, "a.A.open");

    assertThat(ledger.exit().live())
        .extracting(LiveSite::site, LiveSite::amount)
        .containsExactly(tuple("a.A.open", new Amount(2, 16)));
  }

  @Test
  void blocksBornAfterTheLastCensusDoNotShareItsVerdict() {
    ledger.allocate(site, 8);
    ledger.judge(site, State.POOL, null);
    ledger.reason = "They were used again.";
    ledger.takeCensus();
    ledger.endChunk();
    ledger.at(1);
    ledger.allocate(site, 16);
    ledger.endChunk();

    assertThat(ledger.analysis().live())
        .extracting(LiveSite::state, LiveSite::amount, LiveSite::reason)
        .containsExactly(
            tuple(State.LIVE, new Amount(1, 16), "The recording stops before they were judged."),
            tuple(State.POOL, new Amount(1, 8), "They were used again."));
  }

  @ParameterizedTest
  @CsvSource({"16, 16384, CLEAN", "17, 8, INCONCLUSIVE", "1, 1048576, INCONCLUSIVE"})
  void possiblyLeakedBlocksMustBeFewAndSmall(int blocks, long size, Verdict verdict) {
    IntStream.range(0, blocks).forEach(block -> ledger.allocate(site, size));
    ledger.judge(site, State.POSSIBLY_LEAKED, null);

    assertThat(ledger.exit().verdict()).isEqualTo(verdict);
  }
}

package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One bug is one finding, with a fingerprint that lasts. */
class GroupingTest {
  private final FakeLedger ledger = new FakeLedger();

  @Test
  void leaksAtOneSiteAreOneFindingWhateverBroughtThemToLight() {
    ledger.fault(1, Kind.LEAK, "collected", "a.A.open", null, 2);
    ledger.fault(2, Kind.LEAK, "checkpoint", "a.A.open", "a.A.test", 5);
    Finding leak = ledger.dump().findings().get(0);

    assertThat(leak.amount()).isEqualTo(new Amount(7, 70));
    assertThat(leak.variants())
        .extracting(Variant::cause)
        .containsExactly(Cause.CHECKPOINT, Cause.COLLECTED);
  }

  @Test
  void faultyLinesAreSeparateFindingsButPlacesOfDiscoveryAreNot() {
    ledger.fault(1, Kind.OVERFLOW, "write", "a.A.open", "a.A.put", 1);
    ledger.fault(2, Kind.OVERFLOW, "write", "a.A.open", "a.A.copy", 1);
    ledger.fault(3, Kind.OVERFLOW, "damage", "a.A.open", "a.A.close", 1);
    ledger.fault(4, Kind.OVERFLOW, "damage", "a.A.open", "a.A.reset", 1);

    assertThat(ledger.dump().findings())
        .extracting(finding -> finding.amount().blocks())
        .containsExactly(2L, 1L, 1L);
  }

  @Test
  void theLatestCensusSaysWhichSiteAFindingHas() {
    ledger.fault(2, 1, Kind.LEAK, "collected", "a.A.open", null, 1);
    ledger.fault(1, 1, Kind.LEAK, "collected", "org.lib.Memory.take", null, 1);
    ledger.fault(2, 2, Kind.LEAK, "collected", "a.A.open", null, 4);

    assertThat(ledger.dump().findings())
        .map(leak -> leak.site() + " " + leak.amount().blocks())
        .containsExactly("a.A.open 5");
  }

  @Test
  void highestTotalsWinInAnyOrder() {
    ledger.fault(1, Kind.DOUBLE_FREE, "release", "a.A.open", "a.A.close", 9);
    ledger.fault(1, Kind.DOUBLE_FREE, "release", "a.A.open", "a.A.close", 3);

    assertThat(ledger.dump().findings().get(0).amount().blocks()).isEqualTo(9);
  }

  @ParameterizedTest
  @CsvSource({
    "a.A.lambda$main$0, a.A.lambda$main$12, true",
    "a.A.lambda$main$0, a.A.lambda$run$0, false",
    "a.AKt.main$lambda$1, a.AKt.main$lambda$2, true",
    "jdk.proxy1.$Proxy3.next, jdk.proxy2.$Proxy27.next, true",
    "a.A$$Lambda$14/0x0000000800c01000.run, a.A$$Lambda/0x00007f3092096908.run, true",
    "a.Sha1.open, a.Sha2.open, false"
  })
  void fingerprintLeavesOutGeneratedNumbers(String first, String second, boolean same) {
    assertThat(fingerprint(first, 1).equals(fingerprint(second, 2))).isEqualTo(same);
  }

  /** Baselines and dashboards keep fingerprints, so a release must not change them. */
  @Test
  void fingerprintIsFixed() {
    assertThat(fingerprint("a.A.open", 1)).isEqualTo("66f5221d");
  }

  private static String fingerprint(String site, int line) {
    var ledger = new FakeLedger();
    ledger.fault(line, Kind.LEAK, "exit", site, null, 1);
    return ledger.dump().findings().get(0).fingerprint();
  }
}

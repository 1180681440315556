package dev.memwake.analyzer.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.MadeUp;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Comparison.Change;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.format.Kind;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class BaselineTest {
  @Test
  void oneBlockOrByteMoreIsLarger() {
    assertThat(change(leak(10, 100), leak(10, 101))).isEqualTo(Change.LARGER);
    assertThat(change(leak(10, 100), leak(11, 99))).isEqualTo(Change.LARGER);
    assertThat(change(leak(1, Amount.UNKNOWN), leak(2, Amount.UNKNOWN))).isEqualTo(Change.LARGER);
    assertThat(change(leak(10, 100), leak(9, 100))).isEqualTo(Change.SMALLER);
  }

  @Test
  void movedLinesAndRenumberedLambdasAreTheSameFinding() {
    Finding before = MadeUp.finding(Kind.LEAK, 1, 8, "a.B.lambda$load$0(B.java:1)");
    Finding after = MadeUp.finding(Kind.LEAK, 1, 8, "a.B.lambda$load$7(B.java:90)");

    assertThat(change(before, after)).isEqualTo(Change.SAME);
  }

  @Test
  void sampledTotalsMustRiseByMoreThanHalf() {
    Finding before = with(leak(10, 100), true, null);

    assertThat(change(before, with(leak(90, 150), true, null))).isEqualTo(Change.SAME);
    assertThat(change(before, with(leak(10, 151), true, null))).isEqualTo(Change.LARGER);
  }

  @Test
  void growthIsComparedByItsRateAndNotByTheLengthOfTheRecording() {
    assertThat(change(growth(100, 10), growth(110, 600))).isEqualTo(Change.SAME);
    assertThat(change(growth(100, 600), growth(200, 10))).isEqualTo(Change.LARGER);
  }

  private static Change change(Finding before, Finding after) {
    Analysis compared =
        new Baseline(MadeUp.analysis(List.of(before))).applyTo(MadeUp.analysis(List.of(after)));
    Change change = compared.excused().baseline().findings().get(0).change();
    assertThat(compared.findings()).hasSize(change == Change.LARGER ? 1 : 0);
    return change;
  }

  private static Finding leak(long blocks, long bytes) {
    return MadeUp.finding(Kind.LEAK, blocks, bytes, "a.B.load(B.java:1)");
  }

  private static Finding growth(long rate, long seconds) {
    Finding total = MadeUp.finding(Kind.GROWTH, seconds, rate * seconds, "a.B.load(B.java:1)");
    return with(total, false, new Growth(rate, Duration.ZERO, Duration.ofSeconds(seconds), null));
  }

  private static Finding with(Finding f, boolean estimated, Growth growth) {
    return new Finding(
        f.kind(), f.source(), f.fingerprint(), f.site(), null, estimated, f.variants(), growth);
  }
}

package dev.memwake.analyzer.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.memwake.analyzer.MadeUp;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.model.Suppressed;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SuppressionsTest {
  private static final Analysis ONE_FINDING =
      MadeUp.analysis(
          List.of(
              MadeUp.finding(
                  Kind.USE_AFTER_FREE,
                  new Amount(1, 8),
                  """
                  java.util.zip.Inflater.<init>(Inflater.java:1)
                  java.util.zip.GZIPInputStream.<init>(GZIPInputStream.java:2)
                  app.Cache.load(Cache.java:3)
                  app.Main.main(Start.kt:4)""",
                  "app.Cache.evict(Cache.java:5)",
                  "app.Reader.read(Reader.java:6)")));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {"Cache.load", "^app.*.main$", "^Start.kt$", "Reader", "zip.Inflater", "*"})
  void patternMatchesAnyFrameOfTheAllocationOrTheDetection(String pattern) throws IOException {
    assertThat(apply("use-after-free:" + pattern).findings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"evict", "cache.load", "^Cache.load", "app.Cache$"})
  void patternMatchesNothingElse(String pattern) throws IOException {
    assertThat(apply("use-after-free:" + pattern).findings()).hasSize(1);
  }

  @Test
  void onlyTheFirstMatchingLineOfTheRightKindCounts() throws IOException {
    Analysis analysis = apply("leak:*\nuse-after-free:Reader\nuse-after-free:Cache");

    assertThat(analysis.excused().suppressions())
        .map(Suppressed::findings)
        .containsExactly(0, 1, 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF# known\r\n\r\nuse-after-free:load$\r\n",
        "  # known\r \t\r\tUse-After-Free : load$  # why",
        "#\n\n\uFEFFuse-after-free:\u00a0load$\u00a0\n\n"
      })
  void fileReadsTheSameHoweverItWasSaved(String text) throws IOException {
    assertThat(apply(text).excused().suppressions())
        .map(line -> line.line() + " " + line.rule() + " " + line.findings())
        .containsExactly("3 use-after-free:load$ 1");
  }

  @Test
  void aBadLineIsARefusal() {
    assertThatThrownBy(() -> apply("# known\r\n\r\nrace:Cache"))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("rules, line 3");
  }

  @Test
  void aHolderAlsoHidesTheBlocksThatAGrowthGainedAfterTheSearch() throws IOException {
    Finding growth = MadeUp.finding(Kind.GROWTH, 2, 20, "app.Cache.load(Cache.java:3)");
    Variant late = growth.first();
    Variant held =
        new Variant(
            late.cause(),
            new Amount(90, 900),
            1,
            null,
            late.allocated(),
            late.handled(),
            late.freed(),
            late.detected(),
            HeldBy.parse("static app.Pages.ALL"),
            late.example());
    Finding both =
        new Finding(
            Kind.GROWTH, "unsafe", "f", growth.site(), null, false, List.of(held, late), null);
    Path file = Files.writeString(folder.resolve("rules"), "growth:Pages.ALL");

    assertThat(Suppressions.read(List.of(file)).applyTo(MadeUp.analysis(List.of(both))).findings())
        .isEmpty();
  }

  private Analysis apply(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("rules"), text);
    return Suppressions.read(List.of(file)).applyTo(ONE_FINDING);
  }
}

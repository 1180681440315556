package dev.memwake.reports;

import static dev.memwake.reports.TileRecordings.corrupt;
import static dev.memwake.reports.TileRecordings.leaking;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which report goes where, and what none may hold. */
class OutputIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "report.html, <!DOCTYPE html>",
    "leaks.jfr.HTM, <!DOCTYPE html>",
    "report.json, {",
    "stacks.folded, programs.reports.Tiles.main:",
    "stacks.collapsed, programs.reports.Tiles.main:",
    "report.txt, 1 finding:",
    "html, 1 finding:"
  })
  void formatFollowsTheEnding(String name, String start) {
    Outcome outcome = Analyzer.run("-o", folder.resolve(name), leaking());

    assertThat(outcome.status()).isEqualTo(1);
    assertThat(folder.resolve(name)).content().startsWith(start);
  }

  @Test
  void namedFormatOverridesTheEnding() {
    Analyzer.run("--format=json", "-o", folder.resolve("report.html"), leaking());

    assertThat(folder.resolve("report.html")).content().startsWith("{");
  }

  @Test
  void noInputIsOverwrittenEvenThroughALinkOrWhenDamaged() throws IOException {
    Path damaged = Files.writeString(folder.resolve("crash"), "FLR");
    Path link = Files.createSymbolicLink(folder.resolve("report.html"), damaged);
    Path inFolder = Files.writeString(folder.resolve("chunk.jfr"), "FL");
    Path rules = Files.writeString(folder.resolve("rules"), "leak:x");

    assertThat(Analyzer.refusal("-o", link, leaking(), damaged)).contains("overwrite");
    assertThat(Analyzer.refusal("-o", link, "--baseline", damaged, leaking()))
        .contains("overwrite");
    assertThat(Analyzer.refusal("-o", inFolder, folder)).contains("overwrite");
    assertThat(Analyzer.refusal("-o", rules, "--suppressions", rules, leaking()))
        .contains("overwrite");
    assertThat(damaged).hasContent("FLR");
  }

  @Test
  void aDashReadsStandardInput() {
    String script = "cat \"$1\" | \"$0\" -";
    Path analyzer = Product.ROOT.resolve("bin/analyzer");

    assertThat(Outcome.of(folder, "sh", "-c", script, analyzer, leaking()))
        .isEqualTo(Analyzer.run(leaking()));
    assertThat(Outcome.of(folder, "sh", "-c", script, analyzer, "/dev/null").err())
        .contains("Standard input holds no JFR recording");
    assertThat(Analyzer.refusal("--baseline", "-", "-")).contains("only once");
  }

  @Test
  void linksInACircleDoNotRefuseAFolder() throws IOException {
    Files.copy(leaking(), folder.resolve("run.jfr"));
    Files.createSymbolicLink(folder.resolve("again"), folder);
    Files.createSymbolicLink(folder.resolve("itself"), folder.resolve("itself"));

    assertThat(Analyzer.run(folder)).isEqualTo(Analyzer.run(leaking()));
  }

  @Test
  void collapsedStacksRunFromTheCallerToTheSource() {
    Outcome outcome = Analyzer.run("--format=collapsed", leaking());

    assertThat(methods(outcome))
        .isEqualTo("main;render;decode;[allocator] 3000\nmain;thumbnail;decode;[allocator] 200\n");
    assertThat(outcome.err()).isEqualToIgnoringNewLines("1 finding: 1 leak.");
  }

  @Test
  void collapsedStacksCountWhatIsAskedFor() {
    assertThat(methods(Analyzer.run("--format=collapsed", "--measure=peak", leaking())))
        .isEqualTo("main;warmUp;[allocator] 50000\n");
    assertThat(
            methods(
                Analyzer.run("--format=collapsed", "--measure=allocated", "--count", corrupt())))
        .contains("main;misuse;[object] 1\n", "main;render;decode;[allocator] 4\n");
    assertThat(Analyzer.refusal("--measure=peak", leaking())).contains("--format collapsed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "json", "html", "collapsed"})
  void noReportHoldsTheEnvironmentOrAControlCharacter(String format) throws IOException {
    assertThat(Files.readString(corrupt(), ISO_8859_1)).contains(TileRecordings.SECRET);

    assertThat(Analyzer.run("--format", format, "--blocks", "--verbose", corrupt()).out())
        .contains("programs.reports.Tiles")
        .doesNotContain(TileRecordings.SECRET, "\033", "\u202e");
  }

  private static String methods(Outcome outcome) {
    return outcome.out().replaceAll("programs\\.reports\\.Tiles\\.(\\w+):\\d+", "$1");
  }
}

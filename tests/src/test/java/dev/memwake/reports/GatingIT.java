package dev.memwake.reports;

import static dev.memwake.reports.TileRecordings.clean;
import static dev.memwake.reports.TileRecordings.corrupt;
import static dev.memwake.reports.TileRecordings.leaking;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Suppressions and baselines decide the exit status of real recordings. */
class GatingIT {
  @TempDir Path folder;

  @Test
  void suppressionHidesOnlyItsOwnStacksAndCountsThem() throws IOException {
    Path file = suppressions("# known\nleak:Tiles.render\noverflow:Tiles\n");

    JsonReport report = Analyzer.json("--suppressions", file, leaking());

    assertThat(report.status()).isEqualTo(1);
    assertThat(report.findings())
        .containsExactly("leak allocator programs.reports.Tiles.decode 2 200");
    assertThat(report.table("suppressions", "line", "rule", "findings", "blocks", "bytes"))
        .containsExactly("2 leak:Tiles.render 1 3 3000", "3 overflow:Tiles 0 0 0");
  }

  @Test
  void fullySuppressedRecordingPassesAndSaysWhy() throws IOException {
    Outcome outcome =
        Analyzer.run("--verbose", "--suppressions", suppressions("leak:^Tiles.java$"), leaking());

    assertThat(outcome.status()).isZero();
    assertThat(outcome.out())
        .containsPattern("1 +5 +3,200 .*:1 +leak:\\^Tiles")
        .startsWith("No findings. 1 suppression matched.\n");
    assertThat(Analyzer.run("--suppressions", suppressions("leak:^Tiles.java$"), leaking()).out())
        .contains("leaked (excused)");
  }

  @Test
  void baselineFailsOnNewAndLargerFindings() {
    JsonReport report = Analyzer.json("--baseline", leaking(), corrupt());

    assertThat(report.status()).isEqualTo(1);
    assertThat(changes(report).table("findings", "change", "kind"))
        .containsExactly("new overflow", "new double-free", "new zombie-call", "larger leak");
    assertThat(Analyzer.run("--baseline", leaking(), corrupt()).out())
        .contains("up from 3,200 bytes in 5 blocks in the baseline");
    assertThat(Analyzer.run("--verbose", "--baseline", leaking(), corrupt()).out())
        .containsPattern("\\+1,000 +\\+1 +3,200 +4,200 +allocator +programs.reports.Tiles.decode");
  }

  @Test
  void baselinePassesWhatIsTheSameSmallerOrGone() {
    Outcome same = Analyzer.run("--baseline", leaking(), leaking());
    JsonReport better = Analyzer.json("--baseline", corrupt(), leaking());

    assertThat(same.status()).isZero();
    assertThat(same.out())
        .startsWith("No new or larger findings. The baseline excuses 1 finding.\n");
    assertThat(better.status()).isZero();
    assertThat(changes(better).table("findings", "change", "kind"))
        .containsExactly("smaller leak", "gone overflow", "gone double-free", "gone zombie-call");
  }

  @Test
  void suppressedStackInTheBaselineLeavesNoRoomForAnother() throws IOException {
    Path file = suppressions("leak:Tiles.render");

    JsonReport report = Analyzer.json("--suppressions", file, "--baseline", corrupt(), leaking());

    assertThat(changes(report).table("findings", "change", "kind")).contains("same leak");
  }

  @Test
  void unusableBaselineIsNamedAsSuch() {
    assertThat(Analyzer.refusal("--baseline", folder.resolve("none.jfr"), clean()))
        .contains("--baseline", "none.jfr does not exist");
  }

  private static JsonReport changes(JsonReport report) {
    return new JsonReport(report.status(), report.json().getAsJsonObject("baseline"));
  }

  private Path suppressions(String text) throws IOException {
    return Files.writeString(folder.resolve("memwake.supp"), text);
  }
}

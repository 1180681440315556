package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.memwake.format.Frames;
import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import programs.memory.HotHolders;
import programs.memory.HotLines;

/** A line that goes without whole stacks loses no count, no line and no faulty call's stack. */
class HotLinesIT {
  private static final String TAKE = HotLines.class.getName() + ".take";
  private static final String ALL_LEAKS =
      "leak unsafe " + TAKE + " " + HotLines.LEAKS + " " + HotLines.LEAKS * HotLines.SIZE;

  @TempDir Path folder;

  @OnEveryJdk
  void aLeakThatRepeatsHasItsExactCountAndOnlyItsOwnCaller(Jdk jdk) {
    for (String how : List.of("lost", "held")) {
      JsonReport report = program(jdk).report(how);
      JsonObject leak = report.rows("findings").get(0);

      assertThat(report.findings()).containsExactly(ALL_LEAKS);
      assertThat(leak.getAsJsonArray("lines")).hasSize(1);
      assertThat(leak.get("allocatedAt").toString()).contains("HotLines.guilty");
      assertThat(leak.toString()).doesNotContain("HotLines.churn");
    }
  }

  @Test
  void aLeakWithoutCallersSaysHowToGetThem() {
    Program program = program(Jdk.installed().get(0));
    // One block in some hundreds is sampled.
    String text =
        Stream.generate(() -> program.report("once"))
            .limit(4)
            .map(unused -> Analyzer.run(program.recordingFile()).out())
            .filter(each -> !each.contains("guilty"))
            .findFirst()
            .orElseThrow();

    assertThat(text).contains(TAKE + "(HotLines.java:", Frames.NOT_TAKEN, "The line was hot");
    assertThat(text).doesNotContain("churn");
  }

  @Test
  void stacksAllTakesEveryCaller() {
    JsonReport report =
        new Program(Jdk.installed().get(0), folder, HotLines.class)
            .agent("stacks=all")
            .report("lost");

    assertThat(report.findings()).containsExactly(ALL_LEAKS);
    assertThat(report.json().toString()).doesNotContain(Frames.NOT_TAKEN);
  }

  @OnEveryJdk
  void aFaultyCallHasItsWholeStack(Jdk jdk) {
    JsonReport report = program(jdk).report("misuse");

    assertThat(report.table("findings", "kind", "site"))
        .containsExactlyInAnyOrder("double-free " + TAKE, "overflow " + TAKE);
    assertThat(report.rows("findings"))
        .allSatisfy(
            finding -> {
              assertThat(finding.get("detectedAt").toString()).contains("HotLines.misuse");
              assertThat(finding.get("freedAt").toString()).contains("HotLines.give");
            });
  }

  @OnEveryJdk
  void aStaleWriteIsCaughtWhereALargeBlockHasNoPoison(Jdk jdk) {
    assertThat(program(jdk).report("large").table("findings", "kind", "offset"))
        .containsExactly("use-after-free 32768");
  }

  @OnEveryJdk
  void aCallThatThrowsLeavesNoTagBehind(Jdk jdk) {
    assertThat(program(jdk).report("failure").table("findings", "site"))
        .containsExactly(HotLines.class.getName() + ".failThenAllocateElsewhere");
  }

  @OnEveryJdk
  void aCodecFromAHotLineIsStillAZombie(Jdk jdk) {
    assertThat(program(jdk).report("codec").table("findings", "kind", "method"))
        .containsExactly("zombie-call reset");
  }

  @OnEveryJdk
  void aTableAndAThreadsVariablesAreNoLeaks(Jdk jdk) {
    program(jdk).report("clean").assertClean();
  }

  @ParameterizedTest
  @ValueSource(strings = {"handOver", "stages"})
  void blocksFromSeveralCallersOrWithSeveralThreadsAreNoLeaks(String how) {
    new Program(Jdk.newest(), folder, HotHolders.class).agent().report(how).assertClean();
  }

  @Test
  void aRunningThreadsLeaksAreCountedWithoutAnothersBlock() {
    JsonReport report = new Program(Jdk.newest(), folder, HotHolders.class).agent().report("leak");

    assertThat(report.table("findings", "kind", "blocks"))
        .containsExactly("leak " + HotHolders.LEAKS);
  }

  private Program program(Jdk jdk) {
    return new Program(jdk, folder, HotLines.class).agent();
  }
}

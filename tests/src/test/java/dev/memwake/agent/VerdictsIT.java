package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.OnFfmJdks;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.memory.Cleaners;
import programs.memory.Endings;
import programs.memory.LockedLoader;
import programs.memory.Verdicts;

class VerdictsIT {
  /** So that no collection comes before the one at exit. */
  private static final String ROOMY = "-Xmn256m";

  @TempDir Path folder;

  @OnEveryJdk
  void harmlessBlocksGetTheirStatesAndNoFinding(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, Verdicts.class).agent().flags(ROOMY).report();

    report.assertClean();
    assertThat(report.live()).anyMatch(row -> row.startsWith("pool "));
    assertThat(rowsOutsidePools(report, "Verdicts"))
        .containsExactlyInAnyOrder(
            "permanent unsafe <clinit> 1 1024",
            "reachable direct-buffer keptBuffers 3 300",
            "garbage direct-buffer droppedBuffers 4 40",
            "reachable mapping keptMapping 1 4999",
            "reachable unsafe leftToACleaner 1 77",
            "garbage unsafe leftToACleaner 1 77");
  }

  @OnEveryJdk
  void memoryThatACleanerWillFreeIsNoLeak(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, Cleaners.class).agent().flags(ROOMY).report();

    assertThat(rowsOutsidePools(report, "Cleaners"))
        .containsExactlyInAnyOrder(
            "reachable unsafe throughACleaner 1 1",
            "reachable unsafe throughAPhantomReference 1 2",
            "reachable unsafe throughAnArray 1 6",
            "garbage unsafe waitingInAQueue 1 7",
            "garbage unsafe slowCleaner 1 8",
            "leaked unsafe cleanerThatHoldsItsOwner 1 3",
            "leaked unsafe cleanerThatHoldsItsOwnerInAList 1 9",
            "leaked unsafe cleanerThatOnlyWarns 1 4",
            "leaked unsafe cleanerOfAnotherBlock 1 5");
  }

  @Test
  void theSearchLoadsNoClassAndSoWaitsForNoLoader() {
    JsonReport report = new Program(Jdk.newest(), folder, LockedLoader.class).agent().report();

    assertThat(report.table("gaps", "code")).isEmpty();
    assertThat(report.findings())
        .containsExactly("leak unsafe programs.memory.LockedLoader.lose 1 1");
  }

  @OnEveryJdk
  void aStackOverflowInsideTheRecorderInventsNoLeak(Jdk jdk) {
    Program program = new Program(jdk, folder, Endings.class).agent().flags("-Xss256k");

    assertThat(program.run("recursion").err()).doesNotContain("ASSERTION");
    assertThat(JsonReport.of(program.recordingFile()).findings()).isEmpty();
  }

  @OnFfmJdks
  void soDoArenasAndMalloc(Jdk jdk) {
    JsonReport report =
        new Program(jdk, folder, "programs.memory.ForeignVerdicts").agent().flags(ROOMY).report();

    report.assertClean();
    assertThat(rowsOutsidePools(report, "ForeignVerdicts"))
        .containsExactlyInAnyOrder(
            "possibly-leaked malloc handedToC 1 33",
            "reachable malloc freedWithAnAutomaticArena 1 77",
            "reachable arena closedByACleaner 1 88",
            "permanent arena global 1 44",
            "reachable arena keptAutomatic 1 55",
            "garbage arena droppedAutomatic 1 66");
  }

  @OnFfmJdks
  void anArenaIsNotDroppedWhileItCloses(Jdk jdk) {
    new Program(jdk, folder, "programs.memory.ClosingArena")
        .agent()
        .flags("-Xbatch")
        .report()
        .assertClean();
  }

  @Test
  void theSearchTellsGarbageWhereTheJvmWillNotCollect() {
    JsonReport report =
        new Program(Jdk.newest(), folder, Verdicts.class)
            .agent()
            .flags(ROOMY, "-XX:+DisableExplicitGC")
            .report();

    assertThat(rowsOutsidePools(report, "Verdicts"))
        .contains(
            "reachable direct-buffer keptBuffers 3 300",
            "garbage direct-buffer droppedBuffers 4 40");
  }

  @Test
  void aBlockThatADaemonIsUsingAtExitIsNoLeak() {
    new Program(Jdk.newest(), folder, Endings.class).agent().report("daemon").assertClean();
  }

  @OnEveryJdk
  void aHookThatHaltsDoesNotCostTheRecording(Jdk jdk) {
    assertThat(new Program(jdk, folder, Endings.class).agent().report("halt").findings())
        .containsExactly("leak unsafe programs.memory.Endings.haltInAHook 1 9");
  }

  private static List<String> rowsOutsidePools(JsonReport report, String program) {
    return report.live().stream()
        .filter(row -> !row.startsWith("pool "))
        .map(row -> row.replace("programs.memory." + program + ".", ""))
        .toList();
  }
}

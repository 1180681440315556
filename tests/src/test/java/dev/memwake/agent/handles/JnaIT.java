package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.findings;
import static dev.memwake.agent.handles.Libraries.jars;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.handles.JnaBugs;
import programs.handles.JnaCallBugs;
import programs.handles.JnaClean;
import programs.handles.JnaClosing;
import programs.handles.JnaFullHeap;

@EnabledOnOs({OS.LINUX, OS.MAC})
class JnaIT {
  @TempDir Path folder;

  @OnEveryJdk
  void findsLeaksDoubleFreesAndReadsOfClosedMemory(Jdk jdk) {
    JsonReport report = program(jdk, "5.19.1", JnaBugs.class).report();

    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "leak jna malloc - 1 100",
            "leak jna dropMemory - 2 2000",
            "double-free jna mallocToFreeTwice freeAgain 1 30",
            "zombie-call jna makeMemory readAfterClose 1 16");
    assertThat(report.live())
        .contains("possibly-leaked jna programs.handles.JnaBugs.mallocForC 1 7");
  }

  @OnEveryJdk
  void memoryThatTheProgramCannotCloseIsNoLeak(Jdk jdk) {
    program(jdk, "5.19.1", JnaClean.class).report().assertClean();
  }

  @Test
  void memoryFromBeforeThereWasACloseIsTheCollectors() {
    JsonReport report = program(Jdk.newest(), "5.11.0", JnaClean.class).report();

    report.assertClean();
    assertThat(report.table("live", "source")).contains("jna");
  }

  @Test
  void memoryIsNotDroppedWhileItCloses() {
    program(Jdk.newest(), "5.19.1", JnaClosing.class).flags("-Xbatch").report().assertClean();
  }

  @Test
  void checksWhatCIsGivenAndGuardsMemory() {
    JsonReport report = program(Jdk.oldest(), "5.19.1", JnaCallBugs.class).report();

    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "overflow jna fillSamples fillSamples 1 8",
            "use-after-free jna closedText measure 1 32",
            "use-after-free jna droppedText measure 1 48",
            "overflow jna overflowInJava overflowInJava 1 12");
    assertThat(report.table("live", "state")).doesNotContain("possibly-leaked");
  }

  @Test
  void aGuardedBlockIsKeptFromCWhenTheHeapIsFull() {
    Outcome outcome =
        program(Jdk.oldest(), "5.19.1", JnaFullHeap.class)
            .flags("-Xmx32m", "-XX:+UseSerialGC", "-XX:-CreateCoredumpOnCrash")
            .run();

    assertThat(outcome.out()).as(outcome.toString()).contains("freed 64");
  }

  private Program program(Jdk jdk, String version, Class<?> main) {
    return new Program(jdk, folder, main)
        .agent()
        .flags("-Djna.tmpdir=" + folder)
        .classPath(jars("jna-" + version));
  }
}

package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.OnFfmJdks;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;
import programs.memory.LongOverflow;
import programs.memory.UnsafeBugs;

class MemoryBugsIT {
  @TempDir Path folder;

  @OnEveryJdk
  void eachBugWithUnsafeOrABufferIsOneFinding(Jdk jdk) throws IOException {
    Program program = new Program(jdk, folder, UnsafeBugs.class).agent();
    JsonReport report = program.report();

    assertThat(rows(report, "UnsafeBugs"))
        .containsExactlyInAnyOrder(
            "leak exit unsafe leak 2 200",
            "leak exit unsafe leakAfterRealloc 1 101",
            "overflow write unsafe overflowInAHotLoop 1 13",
            "overflow read unsafe overread 1 14",
            "underflow write unsafe underflowByAtomic 1 15",
            "overflow write unsafe overflowByCopy 1 16",
            "overflow read unsafe overreadByCopy 1 17",
            "underflow write unsafe underflowByFill 1 18",
            "use-after-free read unsafe readAfterFree 1 19",
            "use-after-free write unsafe writeAfterRealloc 1 20",
            "double-free release unsafe doubleFree 1 22",
            "double-free release unsafe doubleFreeOfAHugeBlock 1 200000000",
            "invalid-free interior unsafe interiorFree 1 23",
            "invalid-free not-owned direct-buffer freeOfABuffersMemory 1 24",
            "use-after-free damage direct-buffer writeThroughACleanedBuffer 1 25",
            "overflow write direct-buffer overflowOfABuffer 1 26");
    assertThat(report.table("findings", "detectedSite", "occurrences"))
        .contains("programs.memory.UnsafeBugs.overflowInAHotLoop 1000000");

    List<RecordedEvent> hotLoop =
        RecordingFile.readAllEvents(program.recordingFile()).stream()
            .filter(event -> event.getEventType().getName().equals("memwake.GuardViolation"))
            .filter(event -> event.getLong("size") == 13)
            .toList();
    assertThat(hotLoop).hasSize(1);
    assertThat(hotLoop.get(0).getStackTrace().getFrames())
        .anyMatch(frame -> frame.getMethod().getName().equals("overflowInAHotLoop"));
  }

  @OnEveryJdk
  void anOverflowIntoTheNextBlockDoesNotBlameIt(Jdk jdk) {
    JsonReport report =
        new Program(jdk, folder, LongOverflow.class).agent("quarantine=4k").report();

    assertThat(report.table("findings", "kind", "blocks")).containsExactly("overflow 1");
  }

  @OnFfmJdks
  void eachBugWithAnArenaOrMallocIsOneFinding(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, "programs.memory.ForeignBugs").agent().report();

    assertThat(rows(report, "ForeignBugs"))
        .containsExactlyInAnyOrder(
            "leak collected arena droppedArena 1 11",
            "leak exit arena keptArena 20 240",
            "leak exit mapping unclosedMapping 20 1980",
            "overflow write arena overflowInC 1 13",
            "overflow write arena overflowOfALiveSegment 1 14",
            "use-after-free passed arena writeAfterClose 1 15",
            "leak exit malloc callocLeak 2 32",
            "leak exit malloc reallocLeak 1 1000",
            "leak exit malloc failedRealloc 1 18",
            "out-of-memory limit malloc failedRealloc 1 -",
            "invalid-free interior malloc interiorFree 1 64",
            "double-free release malloc doubleFree 1 17");
  }

  private static List<String> rows(JsonReport report, String program) {
    return report.table("findings", "kind", "cause", "source", "site", "blocks", "bytes").stream()
        .map(row -> row.replace("programs.memory." + program + ".", ""))
        .toList();
  }
}

package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;
import programs.memory.ThreeSites;

class StackTraceIT {
  @TempDir Path folder;

  /** The agent reuses JFR's ids for stacks, and an id holds for only one chunk. */
  @OnEveryJdk
  void everyAllocateEventHasItsOwnStackInEveryChunk(Jdk jdk) throws IOException {
    // If the dumps are slow the lines grow hot, and their events then rightly have no stack.
    Program program = new Program(jdk, folder, ThreeSites.class).agent("stacks=all");
    assertThat(program.run().status()).isZero();

    List<RecordedEvent> births =
        RecordingFile.readAllEvents(program.recordingFile()).stream()
            .filter(event -> event.getEventType().getName().equals("memwake.Allocate"))
            .filter(event -> event.getString("source").equals("unsafe"))
            .filter(event -> event.getLong("size") <= 3)
            .toList();
    assertThat(births.stream().map(event -> event.getLong("census")).distinct())
        .hasSizeGreaterThan(3);
    assertThat(births.stream().filter(event -> !isAtItsSite(event)).count()).isZero();
  }

  private static boolean isAtItsSite(RecordedEvent event) {
    return event.getStackTrace() != null
        && event.getStackTrace().getFrames().stream()
            .anyMatch(frame -> frame.getMethod().getName().equals("size" + event.getLong("size")));
  }
}

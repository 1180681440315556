package dev.memwake.analyzer;

import static dev.memwake.analyzer.ServiceRecording.CHUNKS;
import static dev.memwake.analyzer.ServiceRecording.FINDINGS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.recording.Flood;
import programs.recording.Service;

/** JFR deletes old chunks and drops events, and the findings are exact all the same. */
class LostDataIT {
  @TempDir Path folder;

  @Test
  void wholeRecordingHasNoGapAndAnExactPeak() {
    JsonReport report = Analyzer.json("--blocks", ServiceRecording.FILE);

    assertThat(report.findings()).isEqualTo(FINDINGS);
    assertThat(report.json().get("complete").getAsBoolean()).isTrue();
    assertThat(report.json().get("blocksComplete").getAsBoolean()).isTrue();
    assertThat(report.table("blocks", "size", "state"))
        .containsSequence("1000 leaked", "50 leaked");
    assertThat(
            new JsonReport(0, report.json().getAsJsonObject("peak"))
                .table("sites", "site", "bytes"))
        .startsWith(
            "programs.recording.Service.spike 2097152", "programs.recording.Service.keep 7000");
  }

  @OnEveryJdk
  void findingsOutliveTheChunksThatJfrDeletes(Jdk jdk) {
    var program = new Program(jdk, folder, Service.class).agent().recording("maxsize=300k");
    program.run("double-free");
    JsonReport report = Analyzer.json("--blocks", program.recordingFile());

    assertThat(report.findings()).isEqualTo(FINDINGS);
    assertThat(report.table("gaps", "code", "couldHideFinding"))
        .containsExactly("rolled-over false");
    assertThat(report.rows("findings").get(0).getAsJsonArray("freedAt").get(0).getAsString())
        .startsWith("programs.recording.Service.freeTwice(Service.java:");
    assertThat(report.json().get("blocksComplete").getAsBoolean()).isFalse();
  }

  @Test
  void chunksMissingFromTheMiddleAreCounted() throws IOException {
    byte[] ends = Chunks.joined(List.of(CHUNKS.get(0), CHUNKS.get(CHUNKS.size() - 1)));
    JsonReport report = Analyzer.json(Files.write(folder.resolve("ends.jfr"), ends));

    assertThat(report.findings()).isEqualTo(FINDINGS);
    assertThat(report.table("gaps", "code", "couldHideFinding"))
        .containsExactly("events-lost false");
  }

  @Test
  void chunksInAnyOrderGiveTheSameFindings() throws IOException {
    List<String> live = Analyzer.json(ServiceRecording.FILE).live();
    var random = new Random(5);
    for (int round = 0; round < 10; round++) {
      List<byte[]> chunks = new ArrayList<>(CHUNKS);
      Collections.shuffle(chunks, random);
      JsonReport report =
          Analyzer.json(Files.write(folder.resolve("x.jfr"), Chunks.joined(chunks)));

      assertThat(report.findings()).isEqualTo(FINDINGS);
      assertThat(report.live()).isEqualTo(live);
      assertThat(report.rows("gaps")).isEmpty();
    }
  }

  /** Without a disk, JFR overwrites its oldest buffers and does not say so. */
  @OnEveryJdk
  void droppedEventsNeitherInventNorHideALeak(Jdk jdk) {
    var program =
        new Program(jdk, folder, Flood.class)
            .recording("disk=false")
            .flags("-Dmemwake.stacks=all", "-XX:FlightRecorderOptions:memorysize=1m");
    program.run("4", "100000", "400");
    JsonReport report = Analyzer.json("--blocks", program.recordingFile());

    assertThat(report.findings())
        .containsExactly("leak allocator programs.recording.Flood.replace 400 25600");
    assertThat(report.table("gaps", "couldHideFinding")).containsOnly("false");
    assertThat(report.json().get("blocksComplete").getAsBoolean()).isFalse();
    assertThat(report.rows("blocks")).hasSizeLessThanOrEqualTo(400);
  }
}

package dev.memwake.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.event.RunEvent;
import dev.memwake.testing.Analyzer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import jdk.jfr.Recording;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Input that cannot be used gets status 2 and one line with the cause. */
class RefusalsIT {
  @TempDir Path folder;

  @Test
  void missingEmptyAndForeignFiles() throws IOException {
    assertThat(Analyzer.refusal(folder.resolve("none.jfr"))).contains("does not exist");
    assertThat(Analyzer.refusal(folder)).contains("holds no recording");
    assertThat(Analyzer.refusal(Files.createFile(folder.resolve("a.jfr")))).contains("is empty");
    assertThat(Analyzer.refusal(Files.writeString(folder.resolve("b.jfr"), "JAVA PROFILE 1.0.2")))
        .contains("not a JFR recording");
  }

  @Test
  void badUsage() {
    assertThat(Analyzer.refusal()).contains("RECORDING", "--help");
    assertThat(Analyzer.refusal("--format", "yaml", "a.jfr")).contains("yaml", "JSON");
    assertThat(Analyzer.refusal("-o", folder.resolve("no/report"), "a.jfr")).contains("folder");
    assertThat(Analyzer.run("--help").out()).contains("--blocks", "Exit status");
  }

  @Test
  void aRecordingIsNeverItsOwnBaselineByAccident() throws IOException {
    Path recording = record(1);

    assertThat(Analyzer.refusal("--baseline", "", recording)).contains("--baseline", "empty");
    assertThat(Analyzer.refusal("--baseline", folder, recording)).contains("holds " + recording);
    assertThat(Analyzer.refusal("")).contains("empty");
  }

  @Test
  void fileNameStaysText() {
    assertThat(Analyzer.refusal("a\033[2J\n.jfr")).contains("a\\u001b[2J\\u000a.jfr");
  }

  @Test
  void recordingWithoutMemoryEvents() throws IOException {
    assertThat(Analyzer.refusal(record(0))).contains("no memory events", "-javaagent");
  }

  @Test
  void newerFormats() throws IOException {
    assertThat(Analyzer.refusal(record(4))).contains("Memwake's format 4");

    Path recording = record(1);
    byte[] bytes = Files.readAllBytes(recording);
    bytes[5] = 3;
    assertThat(Analyzer.refusal(Files.write(recording, bytes))).contains("version 3", "newer");
  }

  @Test
  void outputNeverOverwritesARecording() throws IOException {
    Path recording = record(1);
    byte[] before = Files.readAllBytes(recording);

    assertThat(Analyzer.refusal("-o", recording, recording)).contains("overwrite");
    assertThat(recording).hasBinaryContent(before);
  }

  @Test
  void sizesPastTheLimitsAreRefusedFromTheHeaderAlone() throws IOException {
    assertThat(Analyzer.refusal(gzipClaiming(2L << 30))).contains("chunk of more than 1 GiB");
    assertThat(Analyzer.refusal(gzipClaiming(900 << 20))).contains("200 times its size");
  }

  private Path gzipClaiming(long size) throws IOException {
    byte[] bytes = Files.readAllBytes(record(1));
    ByteBuffer.wrap(bytes).putLong(Chunks.SIZE_OFFSET, size);
    Path file = folder.resolve("large.jfr.gz");
    try (var gzip = new GZIPOutputStream(Files.newOutputStream(file))) {
      gzip.write(bytes);
    }
    return file;
  }

  /** A real recording with a Run event in this format, or with none for zero. */
  private Path record(int format) throws IOException {
    Path file = folder.resolve("run.jfr");
    try (var recording = new Recording()) {
      recording.start();
      if (format > 0) {
        var run = new RunEvent();
        run.format = format;
        run.commit();
      }
      recording.dump(file);
    }
    return file;
  }
}

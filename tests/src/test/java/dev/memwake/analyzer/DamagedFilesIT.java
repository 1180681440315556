package dev.memwake.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A damaged recording is never called clean, and never gives a hang or a stack trace. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DamagedFilesIT {
  private static final int ROUNDS = Integer.getInteger("rounds", 60);

  /**
   * Chunks with live blocks and no finding, so that only a gap stands between them and status 0.
   */
  private static List<byte[]> chunks;

  @TempDir Path folder;

  @BeforeAll
  static void record() throws IOException {
    chunks = Chunks.of(ServiceRecording.record("clean")).subList(0, 3);
  }

  @Test
  void undamagedChunksAreClean() throws IOException {
    Analyzer.json(save(Chunks.joined(chunks))).assertClean();
  }

  @Test
  void wholeChunksBeforeACutAreUsed() throws IOException {
    byte[] bytes = Chunks.joined(chunks);
    JsonReport report = Analyzer.json(save(Arrays.copyOf(bytes, bytes.length - 1)));

    assertThat(report.status()).isEqualTo(3);
    assertThat(report.table("gaps", "code")).containsExactly("cut");
    assertThat(report.live()).contains("live unsafe programs.recording.Service.keep 7 7000");
  }

  @Test
  void chunksAfterABrokenHeaderAreUsed() throws IOException {
    byte[] bytes = Chunks.joined(chunks);
    bytes[chunks.get(0).length] = 0;
    JsonReport report = Analyzer.json(save(bytes));

    assertThat(report.status()).isEqualTo(3);
    assertThat(report.table("gaps", "code")).contains("corrupt");
    assertThat(report.table("runs", "seconds"))
        .isEqualTo(Analyzer.json(save(Chunks.joined(chunks))).table("runs", "seconds"));
  }

  @Test
  void fileCutInsideAChunkIsNeverClean() throws IOException {
    var random = new Random(1);
    byte[] plain = Chunks.joined(chunks);
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(packed)) {
      gzip.write(plain);
    }
    for (int round = 0; round < ROUNDS; round++) {
      byte[] bytes = round % 4 == 0 ? packed.toByteArray() : plain;
      // A third of the cuts fall in a header, where few bytes say that a chunk has begun.
      int length =
          bytes == plain && round % 3 == 0
              ? random.nextInt(2) * chunks.get(0).length + 1 + random.nextInt(80)
              : 1 + random.nextInt(bytes.length - 1);

      assertThat(analyze(Arrays.copyOf(bytes, length), round)).as("cut at %d", length).isIn(2, 3);
    }
  }

  @Test
  void corruptBytesGiveAReportOrOneLine() throws IOException {
    var random = new Random(2);
    for (int round = 0; round < 2 * ROUNDS; round++) {
      byte[] bytes = Chunks.joined(chunks.subList(0, 2));
      for (int damage = random.nextInt(6); damage >= 0; damage--) {
        int at =
            random.nextInt(5) == 0
                ? random.nextInt(2) * chunks.get(0).length + random.nextInt(68)
                : random.nextInt(bytes.length);
        int end = Math.min(bytes.length, at + (random.nextBoolean() ? 1 : random.nextInt(12)));
        Arrays.fill(bytes, at, end, (byte) (random.nextBoolean() ? 0xFF : random.nextInt()));
      }

      assertThat(analyze(bytes, round)).isBetween(0, 3);
    }
  }

  private int analyze(byte[] bytes, int round) throws IOException {
    Outcome outcome =
        Analyzer.run("--blocks", "--format", round % 2 == 0 ? "text" : "json", save(bytes));
    assertThat(outcome.err())
        .as("round %d", round)
        .hasLineCount(outcome.status() == 2 ? 1 : 0)
        .doesNotContain("Exception", "Error", "bug", "heap");
    return outcome.status();
  }

  private Path save(byte[] bytes) throws IOException {
    return Files.write(folder.resolve("damaged.jfr"), bytes);
  }
}

package dev.memwake.analyzer;

import static dev.memwake.analyzer.ServiceRecording.CHUNKS;
import static dev.memwake.analyzer.ServiceRecording.FILE;
import static dev.memwake.analyzer.ServiceRecording.FINDINGS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import jdk.jfr.Recording;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** However a recording is packed, split or named, the report is the same. */
class FilesAsKeptIT {
  @TempDir Path folder;

  @Test
  void gzipAndLz4UnderAnyName() throws IOException {
    Path gzip = folder.resolve("recording");
    Path lz4 = folder.resolve("notes.txt");
    try (var first = new GZIPOutputStream(Files.newOutputStream(gzip));
        var second = new LZ4FrameOutputStream(Files.newOutputStream(lz4))) {
      Files.copy(FILE, first);
      Files.copy(FILE, second);
    }

    assertSameAsThePlainFile(gzip);
    assertSameAsThePlainFile(lz4);
  }

  @Test
  void zipOfAFolderWithOtherFilesInIt() throws IOException {
    Path archive = folder.resolve("repository.zip");
    try (var zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      zip.putNextEntry(new ZipEntry("repository/"));
      for (int i = 0; i < CHUNKS.size(); i++) {
        zip.putNextEntry(new ZipEntry("repository/" + i + ".jfr"));
        zip.write(CHUNKS.get(i));
        zip.putNextEntry(new ZipEntry("__MACOSX/repository/._" + i + ".jfr"));
        zip.write(new byte[200]);
      }
    }

    assertSameAsThePlainFile(archive);
  }

  @Test
  void folderOfChunksWhoseNamesAreOutOfOrder() throws IOException {
    Path inner = Files.createDirectory(folder.resolve("2026_01_01"));
    for (int i = 0; i < CHUNKS.size(); i++) {
      Files.write(inner.resolve((9 - i) + ".jfr"), CHUNKS.get(i));
    }
    Files.writeString(folder.resolve("README"), "Not a recording");

    assertSameAsThePlainFile(folder);
  }

  @Test
  void chunkGivenTwiceCountsOnce() throws IOException {
    Path dump =
        Files.write(folder.resolve("dump.jfr"), Chunks.joined(ServiceRecording.whileRunning()));

    assertSameAsThePlainFile(dump, FILE, FILE);
  }

  @Test
  void severalJvmsMergeBySiteAndKeepTheirBlocksApart() throws IOException {
    Path other = ServiceRecording.record("other");
    Path both =
        Files.write(
            folder.resolve("both.jfr"),
            Chunks.joined(List.of(Files.readAllBytes(other), Files.readAllBytes(FILE))));

    for (JsonReport report :
        List.of(Analyzer.json("--blocks", FILE, other), Analyzer.json("--blocks", both))) {
      assertThat(report.findings())
          .containsExactly(
              FINDINGS.get(0),
              "leak unsafe programs.recording.Service.keep 14 14000",
              "leak unsafe programs.recording.Service.keepLate 2 100");
      assertThat(report.rows("runs")).hasSize(2);
      assertThat(report.table("blocks", "state")).filteredOn("leaked"::equals).hasSize(16);
    }
  }

  @Test
  void launcherWorksThroughASymlinkInTheCLocaleWithAccentsAndManyCores() throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), Product.ANALYZER);
    // The shell makes the name, since this JVM may itself be in the C locale.
    String script =
        "name=$(printf 'd\\303\\251j\\303\\240 vu.jfr'); cp \"$0\" \"$name\";"
            + " ./link --format json \"$name\"; status=$?; rm link \"$name\"; exit $status";
    Outcome outcome =
        Outcome.of(
            folder,
            Map.of("LC_ALL", "C", "ANALYZER_OPTS", "-XX:ActiveProcessorCount=8"),
            List.of("sh", "-c", script, FILE));

    assertThat(outcome).isEqualTo(Analyzer.run("--format", "json", FILE));
  }

  @Test
  void launcherIgnoresTheFlagsOfTheProgramUnderTest() throws IOException {
    Path copy = Files.copy(FILE, folder.resolve("leaks.jfr"));
    String flags = "-XX:+UseG1GC -XX:StartFlightRecording:filename=leaks.jfr";
    Outcome outcome =
        Outcome.of(
            folder,
            Map.of("JAVA_TOOL_OPTIONS", flags, "JDK_JAVA_OPTIONS", flags, "JAVA_OPTS", flags),
            List.of(Product.ANALYZER, copy));

    assertThat(outcome).isEqualTo(Analyzer.run(FILE));
    assertThat(copy).hasSameBinaryContentAs(FILE);
  }

  @Test
  void aJvmThatCannotStartIsNoFinding() {
    Outcome outcome =
        Outcome.of(folder, Map.of("ANALYZER_OPTS", "-Xbad"), List.of(Product.ANALYZER, FILE));

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).hasLineCount(1).contains("ANALYZER_OPTS", "-Xbad");
  }

  @Test
  void aJvmThatRanWithoutTheAgentIsNamed() throws IOException {
    Path plain = folder.resolve("plain.jfr");
    try (var recording = new Recording()) {
      recording.start();
      recording.dump(plain);
    }

    assertThat(Analyzer.run(FILE, plain).out()).contains(plain + " is from a JVM that recorded no");
  }

  @Test
  void pipeIsReadOnce() {
    Outcome outcome =
        Outcome.of(folder, "sh", "-c", "cat \"$1\" | \"$0\" /dev/stdin", Product.ANALYZER, FILE);

    assertThat(outcome).isEqualTo(Analyzer.run(FILE));
  }

  private static void assertSameAsThePlainFile(Object... recordings) {
    assertThat(Analyzer.json(recordings)).isEqualTo(Analyzer.json(FILE));
  }
}

package dev.memwake.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import programs.recording.Service;

/**
 * One real recording of {@link Service} in several chunks, made once for all tests that read it.
 */
final class ServiceRecording {
  static final List<String> FINDINGS =
      List.of(
          "double-free unsafe programs.recording.Service.freeTwice 1 24",
          "leak unsafe programs.recording.Service.keep 7 7000",
          "leak unsafe programs.recording.Service.keepLate 1 50");

  static final Path FILE = record("buggy", "double-free");
  static final List<byte[]> CHUNKS = chunks();

  private ServiceRecording() {}

  static Path record(String name, String... arguments) {
    try {
      Path folder = Files.createDirectories(Product.TEST_CLASSES.resolveSibling("service-" + name));
      var program = new Program(Jdk.newest(), folder, Service.class).agent();
      Outcome outcome = program.run(arguments);
      assertThat(outcome.status()).as(outcome.toString()).isZero();
      return program.recordingFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The chunks before the exit, as a dump of the running process would have them. */
  static List<byte[]> whileRunning() {
    return CHUNKS.subList(0, CHUNKS.size() - 1);
  }

  private static List<byte[]> chunks() {
    try {
      return Chunks.of(FILE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

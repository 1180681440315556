package dev.memwake.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Gcc;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import programs.reports.Codec;
import programs.reports.Filling;
import programs.reports.Racks;
import programs.reports.Shelves;
import programs.reports.Tiles;

/** Recordings of {@link Tiles} and other small programs, each made once for all tests. */
final class TileRecordings {
  /** In a variable and a property of every recorded JVM. */
  static final String SECRET = "s3cr3t-of-the-process";

  private static final Map<List<String>, Path> MADE = new HashMap<>();

  private TileRecordings() {}

  static Path clean() {
    return of("0", "0");
  }

  /** One leak: 3,000 bytes through render and 200 through thumbnail. */
  static Path leaking() {
    return of("3", "2");
  }

  /** One tile more than {@link #leaking}, an overflow, a double free and a zombie call. */
  static Path corrupt() {
    return of("4", "2", "misuse");
  }

  /** Of {@link Shelves}, under the agent. */
  static synchronized Path shelves() {
    return MADE.computeIfAbsent(
        List.of("shelves"),
        key -> record(new Program(Jdk.newest(), folder(key), Shelves.class).agent()));
  }

  /** Of {@link Shelves}, which crashes once they are stocked. */
  static synchronized Path crashed() {
    return MADE.computeIfAbsent(
        List.of("crashed"),
        key -> {
          Path folder = folder(key);
          new Program(Jdk.newest(), folder, Shelves.class)
              .agent()
              .flags("-XX:-CreateCoredumpOnCrash")
              .run("crash");
          try (Stream<Path> files = Files.list(folder)) {
            return files
                .filter(file -> file.getFileName().toString().matches("hs_err.*\\.jfr"))
                .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                .orElseThrow();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** Of {@link Shelves}, which halts once they are stocked, under a limit of 256 MiB. */
  static synchronized Path killed() {
    return MADE.computeIfAbsent(
        List.of("killed"),
        key -> {
          var program = new Program(Jdk.newest(), folder(key), Shelves.class);
          program.withoutRecording().agent("file=run.jfr", "limit=256m").run("halt");
          return program.recordingFile();
        });
  }

  /** Of {@link Racks}, under the agent. */
  static synchronized Path racks() {
    return MADE.computeIfAbsent(
        List.of("racks"),
        key -> record(new Program(Jdk.newest(), folder(key), Racks.class).agent()));
  }

  /** Of {@link Codec}. */
  static synchronized Path cLeak() {
    return MADE.computeIfAbsent(
        List.of("codec"),
        key ->
            record(
                new Program(Jdk.newest(), folder(key), Codec.class).agent("malloc=on"),
                Gcc.library(folder(key), Codec.C_SOURCE).toString()));
  }

  /** Of {@link Filling}. */
  static synchronized Path filling() {
    return MADE.computeIfAbsent(
        List.of("filling"),
        key -> record(new Program(Jdk.newest(), folder(key), Filling.class).agent()));
  }

  static Path record(Program program, String... arguments) {
    Path recording = program.flags("-Dpassword=" + SECRET).recordingFile();
    Outcome outcome =
        Outcome.of(recording.getParent(), Map.of("PASSWORD", SECRET), program.command(arguments));
    assertThat(outcome.status()).as(outcome.toString()).isZero();
    return recording;
  }

  private static synchronized Path of(String... arguments) {
    return MADE.computeIfAbsent(
        List.of(arguments),
        key -> record(new Program(Jdk.newest(), folder(key), Tiles.class), arguments));
  }

  private static Path folder(List<String> arguments) {
    try {
      return Files.createDirectories(
          Product.ROOT.resolve("tests/target/tiles").resolve(String.join("-", arguments)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

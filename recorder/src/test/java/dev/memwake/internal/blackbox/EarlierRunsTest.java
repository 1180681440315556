package dev.memwake.internal.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EarlierRunsTest {
  private static final Instant NOON =
      LocalDateTime.of(2026, 3, 4, 12, 5, 6).atZone(ZoneId.systemDefault()).toInstant();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"run.jfr", "run-%p.jfr", "run-%t.jfr", "run"})
  void aCrashLoopLeavesItsFirstRunAndItsLastFew(String name) throws IOException {
    for (int run = 1; run <= 20; run++) {
      Path file = start(name, run).path();
      Files.write(file, ChunkFiles.chunk(run, 100, 1));
      Files.setLastModifiedTime(file, FileTime.from(NOON.plusSeconds(run)));
      Files.write(ClaimedFile.lockOf(file), new byte[0]);
    }

    assertThat(runsInFolder()).containsExactlyInAnyOrder(1L, 16L, 17L, 18L, 19L, 20L);
  }

  @Test
  void dumpsAndCopiesOfTheUsersAreNeverDeleted() throws IOException {
    for (int copy = 1; copy <= 9; copy++) {
      Files.write(folder.resolve("run-" + copy + ".jfr"), ChunkFiles.chunk(copy, 100, 1));
    }
    start("run.jfr", 10);
    start("run-%p.jfr", 10);

    assertThat(runsInFolder()).hasSize(9);
  }

  @Test
  void aRunThatEndedInOrderIsLeftToBeWrittenOver() throws IOException {
    Path file = Files.write(folder.resolve("run.jfr"), ChunkFiles.chunk(1, 100, 1 | Chunk.FINAL));
    start("run.jfr", 2);

    assertThat(file).exists();
  }

  @Test
  void aRunThatDiedInMidWriteIsKeptToo() throws IOException {
    Path file = Files.write(folder.resolve("run.jfr"), ChunkFiles.chunk(1, 100, 1));
    Files.write(file, new byte[] {'F', 'L'}, StandardOpenOption.APPEND);
    Files.setLastModifiedTime(file, FileTime.from(NOON));
    start("run.jfr", 2);

    assertThat(folder.resolve("run-killed-2026_03_04_12_05_06.jfr")).hasSize(102);
  }

  @ParameterizedTest
  @CsvSource({"a-%p.jfr, a-7.jfr", "%t.jfr, 2026_03_04_12_05_06.jfr", "100%%p-%x$1, 100%p-%x$1"})
  void aNameIsExpandedAsJfrDoes(String name, String expanded) {
    Path file = new FileName(name).expand(7, NOON);

    assertThat(file).hasFileName(expanded);
    assertThat(new FileName(name).isOfRun(file)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"a.b/leaks.jfr, a.b/leaks-7.jfr", "a.b/leaks, a.b/leaks-7", ".jfr, .jfr-7"})
  void aSecondProcessKeepsTheFilesExtension(Path wanted, Path taken) {
    assertThat(FileName.beside(wanted, "7")).isEqualTo(taken);
  }

  private ClaimedFile start(String name, int run) throws IOException {
    FileName pattern = new FileName(folder.resolve(name).toString());
    Path path = pattern.expand(run, NOON.plusSeconds(run));
    ClaimedFile claim = new ClaimedFile(pattern, path, path);
    EarlierRuns.setAside(claim);
    EarlierRuns.thinOut(claim);
    return claim;
  }

  private List<Long> runsInFolder() throws IOException {
    List<Long> runs = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        runs.addAll(ChunkFiles.startsIn(file));
      }
    }
    return runs;
  }
}

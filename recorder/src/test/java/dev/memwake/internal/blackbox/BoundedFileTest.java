package dev.memwake.internal.blackbox;

import static dev.memwake.internal.blackbox.ChunkFiles.startsIn;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoundedFileTest {
  private static final int MOST = 1 << 20;

  @TempDir Path folder;
  private final List<Path> repository = new ArrayList<>();
  private Path path;
  private BoundedFile file;

  @BeforeEach
  void open() {
    path = folder.resolve("run.jfr");
    file = new BoundedFile(path, MOST);
  }

  @ParameterizedTest(name = "renames work: {0}")
  @ValueSource(booleans = {true, false})
  void itHoldsTheNewestChunksWholeAndWithinItsSize(boolean canRename) throws IOException {
    if (!canRename) {
      Files.createDirectories(BoundedFile.draftOf(path).resolve("in the way"));
    }
    Random random = new Random(1);
    while (repository.size() < 120) {
      for (int more = random.nextInt(3); more >= 0; more--) {
        finishChunk(100 + random.nextInt(MOST / 8));
      }
      file.add(repository);

      List<Long> starts = startsIn(path);
      long last = repository.size();
      assertThat(starts).isEqualTo(LongStream.rangeClosed(starts.get(0), last).boxed().toList());
      assertThat(Files.size(path)).isLessThanOrEqualTo(MOST);
      assertThat(starts.get(0) == 1 || file.isCrowded()).isTrue();
    }
  }

  @Test
  void aChunkThatDoesNotFitNeedsAShortOneAfterIt() throws IOException {
    finishChunk(1000);
    assertThat(file.needsShortChunkAfter(repository)).isFalse();
    file.add(repository);
    finishChunk(2 * MOST);

    assertThat(file.needsShortChunkAfter(repository)).isTrue();
    assertThat(file.isCrowded()).isTrue();
    finishChunk(1000);
    file.add(repository);
    assertThat(startsIn(path)).containsExactly(3L);
  }

  @Test
  void aFileThatWasTakenAwayStartsAgain() throws IOException {
    finishChunk(1000);
    file.add(repository);
    Files.delete(path);
    finishChunk(1000);
    file.add(repository);

    assertThat(startsIn(path)).containsExactly(2L);
  }

  @Test
  void anOlderFileIsReplacedButStaysPrivate() throws IOException {
    Files.writeString(path, "older");
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
    finishChunk(1000);
    file.add(repository);

    assertThat(startsIn(path)).containsExactly(1L);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
        .isEqualTo("rw-------");
  }

  @Test
  void itIsUnendedUntilItIsMarked() throws IOException {
    finishChunk(1000);
    finishChunk(1000);
    file.add(repository);
    assertThat(Chunk.isUnended(path)).isTrue();

    file.markEnded();
    assertThat(Chunk.isUnended(path)).isFalse();
  }

  private void finishChunk(int size) throws IOException {
    int number = repository.size() + 1;
    repository.add(
        Files.write(folder.resolve("chunk" + number), ChunkFiles.chunk(number, size, 1)));
  }
}

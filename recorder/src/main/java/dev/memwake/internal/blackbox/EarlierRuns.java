package dev.memwake.internal.blackbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps the files of runs that did not end in order, but only so many. */
final class EarlierRuns {
  /** The first shows how a crash loop began, and the others how it goes on. */
  static final int MOST_KEPT = 5;

  private EarlierRuns() {}

  /** Returns where the file went, if it had such a run. */
  static Optional<Path> setAside(ClaimedFile claim) throws IOException {
    Path file = claim.path();
    if (!Chunk.isUnended(file)) {
      return Optional.empty();
    }
    Instant written = Files.getLastModifiedTime(file).toInstant();
    Path aside;
    int attempt = 0;
    do {
      aside = FileName.ofKilled(file, written, attempt++);
    } while (Files.exists(aside));
    try {
      Files.move(file, aside);
    } catch (IOException mountOfItsOwn) {
      Files.copy(file, aside);
    }
    return Optional.of(aside);
  }

  /**
   * Deletes the files in the middle of a crash loop. Only the agent's own count: those that it set
   * aside, and those of a name with {@code %p} or {@code %t} whose process left its lock behind.
   */
  static void thinOut(ClaimedFile claim) throws IOException {
    List<Path> earlier = new ArrayList<>();
    try (Stream<Path> files = Files.list(claim.folder())) {
      files
          .filter(file -> !file.equals(claim.path()))
          .filter(
              file ->
                  claim.name().isOfKilled(file)
                      || (claim.name().isOfRun(file)
                          && Chunk.isUnended(file)
                          && ClaimedFile.isAbandoned(file)))
          .forEach(earlier::add);
    }
    earlier.sort(
        Comparator.comparingLong((Path file) -> file.toFile().lastModified())
            .thenComparing(Comparator.naturalOrder()));
    while (earlier.size() > MOST_KEPT) {
      Path file = earlier.remove(1);
      for (Path each : List.of(file, BoundedFile.draftOf(file), ClaimedFile.lockOf(file))) {
        Files.deleteIfExists(each);
      }
    }
  }
}

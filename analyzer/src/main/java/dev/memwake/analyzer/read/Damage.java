package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Gap;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;

/** The gaps that a file itself can have. Each of them could hide a finding. */
final class Damage {
  private Damage() {}

  static Gap cut(Path file) {
    return Gap.hiding(
        "cut", file + " is cut short inside a chunk, and what that chunk held is lost.");
  }

  static Gap corrupt(Path file, long offset) {
    return Gap.hiding(
        "corrupt", file + " has a chunk at byte " + offset + " that cannot be read in full.");
  }

  static Gap unfinished(Path file) {
    return Gap.hiding(
        "unfinished",
        file
            + " has a chunk that its JVM never finished: it was killed, or is still writing."
            + " About the last second is missing.");
  }

  static Gap of(Path file, long offset, IOException failure) {
    return failure instanceof EOFException ? cut(file) : corrupt(file, offset);
  }
}

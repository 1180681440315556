package dev.memwake.analyzer.cli;

import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.read.Recordings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks the file that {@code -o} names before the reading, which may be long. */
final class OutputFile {
  /** A damaged recording is known only by its name, and may be all that a crash left. */
  private static final Pattern RECORDING_NAME = Pattern.compile("(?i)\\.jfr(\\.(gz|zip|lz4))?$");

  private OutputFile() {}

  static void check(Path output, Stream<Path> inputs) {
    if (Recordings.isRecording(output)
        || (Files.exists(output) && RECORDING_NAME.matcher(output.toString()).find())) {
      throw new Refusal(output + " is a recording, and -o would overwrite it. Name another file.");
    }
    Path folder = output.toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(output)) {
      throw new Refusal(output + " cannot be written. Name a file in a folder that exists.");
    }
    if (inputs.anyMatch(input -> isSame(output, input))) {
      throw new Refusal(output + " is an input, and -o would overwrite it. Name another file.");
    }
  }

  private static boolean isSame(Path output, Path input) {
    try {
      return Files.isRegularFile(output) && Files.isSameFile(output, input);
    } catch (IOException e) {
      return false; // the reading names an input that is missing
    }
  }
}

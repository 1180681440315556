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
    checkFolder(output);
    if (inputs.anyMatch(input -> isSame(output, input))) {
      throw new Refusal(output + " is an input, and -o would overwrite it. Name another file.");
    }
  }

  /** Checks the file that {@code --save} names before the attach. */
  static void checkSave(Path save, Stream<Path> others) {
    checkFolder(save);
    if (Files.exists(save) && !Files.isRegularFile(save)) {
      throw new Refusal(save + " cannot be read back. Name a plain file for --save.");
    }
    Path whole = save.toAbsolutePath().normalize();
    if (others.anyMatch(
        other -> isSame(save, other) || whole.equals(other.toAbsolutePath().normalize()))) {
      throw new Refusal(save + " is named twice, and would be overwritten. Name another file.");
    }
  }

  private static void checkFolder(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(file)) {
      throw new Refusal(file + " cannot be written. Name a file in a folder that exists.");
    }
    if (!Files.isWritable(Files.exists(file) ? file : folder)) {
      throw new Refusal(file + " cannot be written. Name a place that this user may write to.");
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

package dev.memwake.analyzer.cli;

import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.policy.Baseline;
import dev.memwake.analyzer.policy.Suppressions;
import dev.memwake.analyzer.read.Recordings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that decide which findings fail a build. */
final class PolicyOptions {
  @Option(
      names = "--suppressions",
      paramLabel = "FILE",
      description =
          "Hide the findings that this file's lines match. --format suppressions writes such lines.")
  private List<Path> suppressionFiles = new ArrayList<>();

  @Option(
      names = "--baseline",
      paramLabel = "RECORDING",
      description = "Show what changed since this one, and fail only on new or larger findings.")
  private List<Path> baseline = new ArrayList<>();

  Stream<Path> inputs() {
    return Stream.concat(suppressionFiles.stream(), baseline.stream());
  }

  List<Path> suppressionFiles() {
    return suppressionFiles;
  }

  /** Refuses a bad file now, before a recording is made that could not be made again. */
  void checkInputs() {
    if (inputs().anyMatch(Recordings.STANDARD_INPUT::equals)) {
      throw new Refusal(
          "With --pid or a command, name files for --baseline and --suppressions, and not -.");
    }
    Suppressions.read(suppressionFiles);
    for (Path earlier : baseline) {
      if (!Files.exists(earlier)) {
        throw new Refusal("--baseline: " + earlier + " does not exist. Check its name.");
      }
    }
  }

  /**
   * Analyzes the recordings, which come with these gaps, and leaves only the findings that are not
   * excused.
   */
  Analysis judge(
      List<Path> recordings, List<Gap> gaps, BiFunction<List<Path>, List<Gap>, Analysis> analyze) {
    baseline.forEach(earlier -> checkApart(earlier, recordings));
    Suppressions suppressions = Suppressions.read(suppressionFiles);
    Analysis now = suppressions.applyTo(analyze.apply(recordings, gaps));
    if (baseline.isEmpty()) {
      return now;
    }
    try {
      return new Baseline(suppressions.applyTo(analyze.apply(baseline, List.of()))).applyTo(now);
    } catch (Refusal e) {
      throw new Refusal("--baseline: " + e.getMessage());
    }
  }

  /** A folder is read whole, so a recording in it would excuse its own findings. */
  private static void checkApart(Path baseline, List<Path> recordings) {
    Path folder = baseline.toAbsolutePath().normalize();
    for (Path recording : recordings) {
      Path whole = recording.toAbsolutePath().normalize();
      if (whole.startsWith(folder) && !whole.equals(folder)) {
        throw new Refusal(
            "--baseline: the folder "
                + baseline
                + " holds "
                + recording
                + " too. Name the earlier recording alone.");
      }
    }
  }
}

package dev.memwake.format;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The lines of some suppression files. The analyzer and the JUnit extension both match by it. */
public final class SuppressionList {
  /** The system property in which {@code analyzer -- COMMAND} hands its files to the extension. */
  public static final String OF_ANALYZER = "memwake.analyzer.suppressions";

  private final List<Suppression> lines;
  private final Set<Glob> framePatterns;

  /** Stacks share most of their frames, so each frame meets the patterns once. */
  private final Map<String, List<Glob>> patternsByFrame = new ConcurrentHashMap<>();

  private SuppressionList(List<Suppression> lines) {
    this.lines = lines;
    this.framePatterns =
        lines.stream().flatMap(line -> line.frames().stream()).collect(Collectors.toSet());
  }

  /**
   * Reads suppression files.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static SuppressionList read(List<Path> files) {
    return new SuppressionList(
        files.stream()
            .flatMap(file -> TextLine.readAll(file, "suppression file").stream())
            .map(Suppression::parse)
            .toList());
  }

  public List<Suppression> lines() {
    return lines;
  }

  /**
   * The first line that hides a fault.
   *
   * @param frames those of its stacks, and the steps of its holder's path
   */
  public Optional<Suppression> firstMatch(
      Kind kind, String source, String site, Stream<String> frames) {
    if (lines.isEmpty()) {
      return Optional.empty();
    }
    Set<Glob> met =
        Stream.concat(Stream.of(site), frames)
            .flatMap(frame -> patternsByFrame.computeIfAbsent(frame, this::patternsFor).stream())
            .collect(Collectors.toSet());
    String stableSite = Frames.stable(site);
    return lines.stream()
        .filter(line -> line.kind() == kind && line.source().matches(source))
        .filter(line -> line.site().matches(site) || line.site().matches(stableSite))
        .filter(line -> met.containsAll(line.frames()))
        .findFirst();
  }

  private List<Glob> patternsFor(String frameOrStep) {
    String method = HeldBy.fieldOf(Frames.method(frameOrStep));
    String stable = Frames.stable(method);
    String file = Frames.file(frameOrStep);
    return framePatterns.stream()
        .filter(glob -> glob.matches(method) || glob.matches(stable) || glob.matches(file))
        .toList();
  }
}

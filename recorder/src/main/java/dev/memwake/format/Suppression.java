package dev.memwake.format;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One {@code KIND:PATTERN} line of a suppression file. */
public record Suppression(TextLine line, Kind kind, String pattern, Glob glob) {
  /** Quotes, brackets and line numbers come with a pasted frame, and would match nothing. */
  private static final Pattern PASTED = Pattern.compile("^[\"']|:\\d+(\\)|$)|\\)$");

  /** LeakSanitizer's files may give a C++ function's parameters, which no frame here has. */
  private static final Pattern PARAMETERS =
      Pattern.compile(
          "(?<=.)\\((?!Native Method|Unknown Source|anonymous )[^.]*\\)( const)?(?=\\$?$)");

  /**
   * Reads a suppression file.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static List<Suppression> readAll(Path file) {
    return TextLine.readAll(file, "suppression file").stream().map(Suppression::parse).toList();
  }

  /** Whether the pattern fits a frame's method or file, or a step of a holder's path. */
  public boolean matches(String frameOrStep) {
    return glob.matches(HeldBy.fieldOf(Frames.method(frameOrStep)))
        || glob.matches(Frames.file(frameOrStep));
  }

  private static Suppression parse(TextLine line) {
    String[] parts = line.text().split(":", 2);
    if (parts.length < 2) {
      throw line.refuse("is not KIND:PATTERN. Write it like leak:com.example.Cache.load.");
    }
    String kinds = Arrays.stream(Kind.values()).map(Kind::label).collect(Collectors.joining(", "));
    Kind kind =
        Labelled.find(Kind.values(), parts[0].strip().toLowerCase(Locale.ROOT))
            .orElseThrow(() -> line.refuse("starts with none of the kinds: " + kinds + "."));
    String pattern = parts[1].strip();
    if (pattern.isEmpty()) {
      throw line.refuse("has no pattern. Name a class, a method or a file, or * for all.");
    }
    String names = PARAMETERS.matcher(pattern).replaceFirst("");
    if (PASTED.matcher(names).find()) {
      throw line.refuse(
          "can match nothing. Name a method or a file with no quotes, brackets or line number.");
    }
    return new Suppression(line, kind, pattern, Glob.of(names));
  }
}

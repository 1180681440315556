package dev.memwake.internal.blackbox;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of {@code file=}, in which {@code %p}, {@code %t} and {@code %%} are as in JFR. */
record FileName(String text) {
  private static final Pattern PIECE = Pattern.compile("%[pt%]|.", Pattern.DOTALL);
  private static final String TIME = "\\d{4}(_\\d\\d){5}";
  private static final String KILLED = "killed-";

  Path expand(long pid, Instant now) {
    String name = text;
    if (name.contains("%")) {
      name =
          replacePieces(
              name,
              piece ->
                  switch (piece) {
                    case "%p" -> Long.toString(pid);
                    case "%t" -> time(now);
                    case "%%" -> "%";
                    default -> piece;
                  });
    }
    return Path.of(name).toAbsolutePath();
  }

  /** Whether a run with this name may have recorded to the file. */
  boolean isOfRun(Path file) {
    return matches(file, "");
  }

  boolean isOfKilled(Path file) {
    return matches(file, "-" + KILLED + TIME + "(-\\d+)?");
  }

  static Path ofKilled(Path file, Instant written, int attempt) {
    return beside(file, KILLED + time(written) + (attempt == 0 ? "" : "-" + attempt));
  }

  /** Puts the suffix before the extension, so that a pattern such as {@code *.jfr} still fits. */
  static Path beside(Path file, String suffix) {
    String name = file.getFileName().toString();
    int end = endOfStem(name);
    return file.resolveSibling(name.substring(0, end) + "-" + suffix + name.substring(end));
  }

  private boolean matches(Path file, String suffix) {
    String name = Path.of(text).getFileName().toString();
    int end = endOfStem(name);
    String candidate = file.getFileName().toString();
    // The numbers are those of a process that found the name taken.
    return candidate.startsWith(name.substring(0, Math.min(end, (name + "%").indexOf('%'))))
        && candidate.matches(
            regex(name.substring(0, end)) + "(-\\d+){0,2}" + suffix + regex(name.substring(end)));
  }

  private static String regex(String part) {
    return replacePieces(
        part,
        piece ->
            switch (piece) {
              case "%p" -> "\\d+";
              case "%t" -> TIME;
              case "%%" -> "%";
              default -> Pattern.quote(piece);
            });
  }

  private static String replacePieces(String name, UnaryOperator<String> by) {
    return PIECE.matcher(name).replaceAll(each -> Matcher.quoteReplacement(by.apply(each.group())));
  }

  private static int endOfStem(String name) {
    return name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
  }

  private static String time(Instant instant) {
    return String.format(
        Locale.ROOT,
        "%1$tY_%1$tm_%1$td_%1$tH_%1$tM_%1$tS",
        LocalDateTime.ofInstant(instant, ZoneId.systemDefault()));
  }
}

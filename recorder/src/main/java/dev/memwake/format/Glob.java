package dev.memwake.format;

import java.util.List;

/**
 * A pattern as LeakSanitizer has them: a substring, with {@code *} for any run of characters, and
 * {@code ^} and {@code $} to anchor its ends.
 *
 * @param pieces the text between the stars, with an empty piece at an end that is not anchored
 */
public record Glob(List<String> pieces) {
  public static Glob of(String pattern) {
    String left = pattern.startsWith("^") ? pattern.substring(1) : "*" + pattern;
    String both = left.endsWith("$") ? left.substring(0, left.length() - 1) : left + "*";
    return new Glob(List.of(both.split("\\*", -1)));
  }

  /** The leftmost place for a piece leaves the most room for the rest, so this never backtracks. */
  public boolean matches(String text) {
    String first = pieces.get(0);
    if (pieces.size() == 1) {
      return text.equals(first);
    }
    if (!text.startsWith(first)) {
      return false;
    }
    int from = first.length();
    for (String piece : pieces.subList(1, pieces.size() - 1)) {
      int at = text.indexOf(piece, from);
      if (at < 0) {
        return false;
      }
      from = at + piece.length();
    }
    String last = pieces.get(pieces.size() - 1);
    return text.length() - last.length() >= from && text.endsWith(last);
  }
}

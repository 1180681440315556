package dev.memwake.analyzer.report;

import java.util.HexFormat;

/** Keeps text from a recording, or from a file's name, from steering a terminal. */
public final class Printable {
  private Printable() {}

  /** The text with control, invisible and direction characters written as Java escapes. */
  public static String of(String text) {
    if (isPlainAscii(text) || text.codePoints().noneMatch(Printable::steers)) {
      return text;
    }
    var result = new StringBuilder();
    text.codePoints()
        .forEach(
            point -> {
              for (char unit : Character.toChars(point)) {
                result.append(steers(point) ? "\\u" + HexFormat.of().toHexDigits(unit) : unit);
              }
            });
    return result.toString();
  }

  private static boolean isPlainAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }

  private static boolean steers(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }
}

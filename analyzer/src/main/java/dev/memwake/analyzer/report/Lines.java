package dev.memwake.analyzer.report;

import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes lines for a terminal. All text passes through here, and so stays text. */
final class Lines {
  static final int WIDTH = 120;

  private static final Pattern PACKAGE =
      Pattern.compile("(?<![\\w.$/-])(?:[a-z]\\w*+\\.){1,20}(?=[A-Z])");

  /** A colour or a weight. */
  enum Style {
    PLAIN(""),
    BOLD("1"),
    FAINT("2"),
    RED("1;31"),
    GREEN("1;32"),
    YELLOW("1;33");

    private final String code;

    Style(String code) {
      this.code = code;
    }
  }

  /** A part of a report. */
  interface Section {
    void write(Lines lines) throws IOException;

    default int height() throws IOException {
      var lines = new Lines(Writer.nullWriter(), false, true);
      write(lines);
      return lines.count;
    }
  }

  private final Writer out;
  private final boolean colour;
  private final boolean narrow;
  private int column;
  private int count;

  /** If it is {@code narrow}, what ends a line is shortened to fit. */
  Lines(Writer out, boolean colour, boolean narrow) {
    this.out = out;
    this.colour = colour;
    this.narrow = narrow;
  }

  int count() {
    return count;
  }

  /** Abbreviates packages, drops them, and then cuts the middle: the end has the field or line. */
  static String shorten(String text, int room) {
    String whole = Printable.of(text);
    if (whole.length() <= room) {
      return whole;
    }
    Matcher packages = PACKAGE.matcher(whole);
    String initials = packages.replaceAll(found -> found.group().replaceAll("(\\w)\\w*", "$1"));
    String name = initials.length() <= room ? initials : packages.replaceAll("");
    int length = name.codePointCount(0, name.length());
    if (length <= room) {
      return name;
    }
    int head = room / 4;
    return name.substring(0, name.offsetByCodePoints(0, head))
        + "..."
        + name.substring(name.offsetByCodePoints(0, length - Math.max(0, room - head - 3)));
  }

  /** Starts or continues a line. */
  Lines add(Style style, String text) throws IOException {
    boolean styled = colour && style != Style.PLAIN && !text.isEmpty();
    String printable = Printable.of(text);
    out.write(styled ? "\033[" + style.code + "m" + printable + "\033[0m" : printable);
    column += printable.length();
    return this;
  }

  void line(Style style, String text) throws IOException {
    add(style, narrow ? shorten(text, Math.max(0, WIDTH - column)) : text).out.write('\n');
    column = 0;
    count++;
  }

  void line(String text) throws IOException {
    line(Style.PLAIN, text);
  }

  /** Ends the line with prose, which is broken at spaces and goes on under an indent. */
  void prose(Style style, String text) throws IOException {
    String rest = Printable.of(text);
    while (column + rest.length() > WIDTH) {
      int fitting = rest.lastIndexOf(' ', WIDTH - column);
      int space = fitting > 0 ? fitting : rest.indexOf(' ', 1);
      if (space < 0) {
        break;
      }
      line(style, rest.substring(0, space));
      add(Style.PLAIN, "  ");
      rest = rest.substring(space + 1);
    }
    line(style, rest);
  }

  void prose(String text) throws IOException {
    prose(Style.PLAIN, text);
  }

  /**
   * Writes rows in columns, with faint remarks under each.
   *
   * @param layout an l or an r for each column's side
   * @param heading empty for none
   */
  void table(
      String layout, List<String> heading, List<List<String>> rows, IntFunction<List<String>> under)
      throws IOException {
    int[] widths = new int[layout.length() - 1];
    Arrays.setAll(widths, i -> heading.isEmpty() ? 0 : heading.get(i).length());
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    for (int index = heading.isEmpty() || rows.isEmpty() ? 0 : -1; index < rows.size(); index++) {
      List<String> row = index < 0 ? heading : rows.get(index);
      Style style = index < 0 ? Style.FAINT : Style.PLAIN;
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        add(style, "  " + (layout.charAt(i) == 'r' ? padding + row.get(i) : row.get(i) + padding));
      }
      add(Style.PLAIN, "  ").line(style, row.get(widths.length));
      for (String remark : index < 0 ? List.<String>of() : under.apply(index)) {
        line(Style.FAINT, "    " + remark);
      }
    }
  }

  void table(String layout, List<String> heading, List<List<String>> rows) throws IOException {
    table(layout, heading, rows, row -> List.of());
  }
}

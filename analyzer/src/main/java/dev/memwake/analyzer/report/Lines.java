package dev.memwake.analyzer.report;

import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** Writes lines for a terminal. All text passes through here, and so stays text. */
final class Lines {
  private static final int WIDTH = 100;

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

  private final Writer out;
  private final boolean colour;

  Lines(Writer out, boolean colour) {
    this.out = out;
    this.colour = colour;
  }

  /** Starts or continues a line. */
  Lines add(Style style, String text) throws IOException {
    boolean styled = colour && style != Style.PLAIN;
    out.write(styled ? "\033[" + style.code + "m" : "");
    out.write(Printable.of(text));
    out.write(styled ? "\033[0m" : "");
    return this;
  }

  void line(Style style, String text) throws IOException {
    add(style, text).out.write('\n');
  }

  void line(String text) throws IOException {
    line(Style.PLAIN, text);
  }

  /** Writes prose, broken at spaces. */
  void paragraph(String indent, String text) throws IOException {
    String rest = text;
    int room = WIDTH - indent.length();
    while (rest.length() > room && rest.lastIndexOf(' ', room) > 0) {
      int space = rest.lastIndexOf(' ', room);
      line(indent + rest.substring(0, space));
      rest = rest.substring(space + 1);
    }
    line(indent + rest);
  }

  /** Writes rows under a heading row. {@code layout} has an l or an r for each column's side. */
  void table(String layout, List<List<String>> rows) throws IOException {
    table(layout, rows, row -> List.of());
  }

  /** Also writes faint remarks under each row. Row 0 is the first under the heading. */
  void table(String layout, List<List<String>> rows, IntFunction<List<String>> remarks)
      throws IOException {
    int[] widths = new int[layout.length()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    for (int index = 0; index < rows.size(); index++) {
      List<String> row = rows.get(index);
      var text = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = i == widths.length - 1 ? "" : " ".repeat(widths[i] - row.get(i).length());
        text.append("  ");
        text.append(layout.charAt(i) == 'r' ? padding + row.get(i) : row.get(i) + padding);
      }
      line(index == 0 ? Style.FAINT : Style.PLAIN, text.toString());
      for (String remark : index == 0 ? List.<String>of() : remarks.apply(index - 1)) {
        line(Style.FAINT, " ".repeat(widths[0] + 4) + remark);
      }
    }
  }
}

package dev.memwake.analyzer.cli;

import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** Some lines at the bottom of a terminal, which are redrawn in place and erased at the end. */
final class Screen implements AutoCloseable {
  // A line that wrapped would spoil the count of lines to go up.
  private static final String NO_WRAP = "\033[?7l";
  private static final String WRAP = "\033[?7h";
  private static final String ERASE_LINE = "\033[K";
  private static final String ERASE_BELOW = "\033[J";

  private final Writer out;
  private int drawn;

  Screen(Writer out) {
    this.out = out;
  }

  void draw(List<String> lines) throws IOException {
    out.write("\r" + (drawn == 0 ? "" : "\033[" + drawn + "A") + NO_WRAP);
    for (String line : lines) {
      out.write(ERASE_LINE + line + "\n");
    }
    out.write(ERASE_BELOW + WRAP);
    out.flush();
    drawn = lines.size();
  }

  @Override
  public void close() throws IOException {
    if (drawn > 0) {
      draw(List.of());
    }
  }
}

package dev.memwake.analyzer.cli;

import java.util.concurrent.TimeUnit;
import java.util.function.DoubleConsumer;

/** A line on a terminal's standard error that appears once reading has taken a second. */
final class Progress implements DoubleConsumer, AutoCloseable {
  private static final String ERASE_LINE = "\r\033[K";

  private final Terminal terminal;
  private final long showFrom = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
  private boolean shown;

  Progress(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void accept(double share) {
    if (terminal.progress() && System.nanoTime() - showFrom > 0) {
      shown = true;
      draw("Reading: " + (int) (share * 100) + "%");
    }
  }

  @Override
  public void close() {
    if (shown) {
      draw("");
    }
  }

  private void draw(String text) {
    terminal.err().print(ERASE_LINE + text);
    terminal.err().flush();
  }
}

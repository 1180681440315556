package dev.memwake.analyzer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.memwake.analyzer.report.Printable;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Objects;

/**
 * Where the command writes.
 *
 * @param bytes the same place as {@code out}, for a format that is not text
 * @param live whether {@code out} can redraw lines
 * @param colour whether {@code out} shows ANSI colours
 * @param progress whether {@code err} can redraw a line
 */
public record Terminal(
    Writer out,
    OutputStream bytes,
    PrintWriter err,
    boolean live,
    boolean colour,
    boolean progress) {
  /** Java 17 cannot ask whether one stream is a terminal, so the launcher says which are. */
  static Terminal ofThisProcess() {
    boolean capable = !"dumb".equals(System.getenv("TERM"));
    boolean unwanted = !Objects.requireNonNullElse(System.getenv("NO_COLOR"), "").isEmpty();
    return new Terminal(
        writer(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.out),
        new PrintWriter(writer(FileDescriptor.err)),
        capable && Boolean.getBoolean("memwake.terminal.out"),
        capable && !unwanted && Boolean.getBoolean("memwake.terminal.out"),
        capable && Boolean.getBoolean("memwake.terminal.err"));
  }

  /** Tells the user something beside the report. */
  void note(String text) {
    err.println("analyzer: " + Printable.of(text));
    err.flush();
  }

  private static Writer writer(FileDescriptor stream) {
    return new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8));
  }
}

package dev.memwake.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** async-profiler and its converter, which is the peer for {@code nativemem} recordings. */
public final class Profiler {
  public static final Path JAR = Product.ROOT.resolve("tests/target/profiler/async-profiler.jar");

  private static final Path CONVERTER = JAR.resolveSibling("jfr-converter.jar");

  private Profiler() {}

  /** The command that writes the live blocks of a recording as collapsed stacks. */
  public static List<Object> leakReport(Path recording, Path collapsed, String... options) {
    List<Object> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java"));
    command.addAll(List.of("-jar", CONVERTER, "--nativemem", "--leak", "--tail", "0"));
    command.addAll(List.of(options));
    command.addAll(List.of("-o", "collapsed", recording, collapsed));
    return command;
  }

  /** The sum of the figures that end the lines. */
  public static long total(Path collapsed) throws IOException {
    return Files.readAllLines(collapsed).stream()
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }
}

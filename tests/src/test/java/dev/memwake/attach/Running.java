package dev.memwake.attach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Await;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.Product;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A program that runs until it is closed. It does not have Memwake on its class path. */
final class Running implements AutoCloseable {
  private static final Path LIBRARIES = Product.ROOT.resolve("tests/target/libraries");

  final Process process;

  private final Path output;

  /** Returns once the program has printed {@code ready}. */
  Running(Path folder, List<String> command) throws IOException {
    this.output = Files.createTempFile(folder, "program", ".log");
    var builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    this.process = builder.start();
    awaitOutput("ready");
  }

  /** Each library is a path under {@code target/libraries}. */
  static List<String> java(Jdk jdk, Class<?> main, List<String> libraries, String... flags) {
    StringJoiner classPath = new StringJoiner(File.pathSeparator).add(Product.TEST_CLASSES + "");
    libraries.forEach(library -> classPath.add(LIBRARIES + "/" + library));
    List<String> command =
        new ArrayList<>(List.of(jdk.tool("java") + "", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(flags));
    command.addAll(List.of("-cp", classPath.toString(), main.getName()));
    return command;
  }

  long pid() {
    return process.pid();
  }

  void awaitOutput(String text) {
    Await.until(text, () -> read(output).contains(text) || !process.isAlive());
    assertThat(read(output)).contains(text);
  }

  /** Whether the agent has a thread in it. */
  boolean isAttached() {
    return files("/proc/" + pid() + "/task")
        .anyMatch(thread -> read(thread.toPath().resolve("comm")).startsWith("Memwake"));
  }

  /** The chunks that Flight Recorder has for it, which there are only while it records. */
  List<File> chunks() {
    return files("/proc/" + pid() + "/root/tmp")
        .filter(folder -> folder.getName().endsWith("_" + pid()))
        .flatMap(repository -> files(repository.getPath()))
        .toList();
  }

  /** The folders in which its agent has said that it is recording. */
  List<File> attachFolders() {
    return files("/tmp")
        .filter(folder -> folder.getName().startsWith("memwake-"))
        .filter(folder -> read(folder.toPath().resolve("replies")).endsWith("_" + pid() + "\n"))
        .toList();
  }

  /** Ends its input, and returns all that it printed. It must exit with success. */
  String finish() throws IOException {
    process.getOutputStream().close();
    Await.until("the exit", () -> !process.isAlive());
    assertThat(process.exitValue()).as(read(output)).isZero();
    return read(output);
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join().destroyForcibly();
  }

  static Stream<File> files(String folder) {
    return Stream.ofNullable(new File(folder).listFiles()).flatMap(Stream::of);
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException gone) {
      return "";
    }
  }
}

package dev.memwake.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A test program, run in a JVM of its own with the packaged recorder and a recording. */
public final class Program {
  private final Jdk jdk;
  private final Path folder;
  private final String mainClass;
  private final List<String> flags = new ArrayList<>();
  private final List<Path> classPath =
      new ArrayList<>(List.of(Product.TEST_CLASSES, Product.RECORDER));
  private List<String> recording = List.of("-XX:StartFlightRecording:filename=run.jfr");

  public Program(Jdk jdk, Path folder, Class<?> mainClass) {
    this(jdk, folder, mainClass.getName());
  }

  public Program(Jdk jdk, Path folder, String mainClass) {
    this.jdk = jdk;
    this.folder = folder;
    this.mainClass = mainClass;
  }

  public Program agent(String... options) {
    String suffix = options.length == 0 ? "" : "=" + String.join(",", options);
    return flags("-javaagent:" + Product.RECORDER + suffix);
  }

  public Program flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  public Program classPath(Path... more) {
    classPath.addAll(List.of(more));
    return this;
  }

  /** Adds options to {@code -XX:StartFlightRecording}. */
  public Program recording(String options) {
    recording = List.of("-XX:StartFlightRecording:filename=run.jfr," + options);
    return this;
  }

  public Program withoutRecording() {
    recording = List.of();
    return this;
  }

  public Path recordingFile() {
    return folder.resolve("run.jfr");
  }

  public List<String> command(String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(jdk.tool("java").toString());
    command.addAll(List.of("-Xlog:jfr+startup=off", "-Djava.io.tmpdir=" + folder));
    if (jdk.version() >= 22) {
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    command.addAll(recording);
    command.addAll(flags);
    command.add("-cp");
    command.add(classPath.stream().map(Path::toString).collect(joining(File.pathSeparator)));
    command.add(mainClass);
    command.addAll(List.of(arguments));
    return command;
  }

  /** Short programs end sooner without the optimizing compiler. A flag can bring it back. */
  public Outcome run(String... arguments) {
    List<String> command = command(arguments);
    command.add(1, "-XX:TieredStopAtLevel=1");
    return Outcome.of(folder, Map.of(), command);
  }

  /** Runs the program, which must succeed, and analyzes its recording. */
  public JsonReport report(String... arguments) {
    Outcome outcome = run(arguments);
    assertThat(outcome.status()).as(outcome.toString()).isZero();
    return JsonReport.of(recordingFile());
  }
}

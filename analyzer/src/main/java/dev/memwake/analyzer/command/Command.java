package dev.memwake.analyzer.command;

import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.format.SuppressionList;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of a user's command. Its recordings lie in a private folder until it is closed. */
public final class Command implements AutoCloseable {
  private static final String TOOL_OPTIONS = "JAVA_TOOL_OPTIONS";

  /** The launcher hides some variables from the analyzer's own JVM by this prefix. */
  private static final String CALLERS = "MEMWAKE_CALLER_";

  private static final long BEAT_MILLIS = 50;

  /** For a command to act on a Ctrl-C, and for a JVM that it left in the background to show up. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  /** For the JVMs that outlive the command to end. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final List<String> words;
  private final BooleanSupplier interrupted;
  private final Consumer<String> notes;
  private final Path folder = Files.createTempDirectory("memwake-").toAbsolutePath();

  /**
   * What a command left.
   *
   * @param recordings never empty
   * @param gaps what keeps it from being clean, whatever they show
   */
  public record Result(List<Path> recordings, List<Gap> gaps) {}

  /** The notes are for the user, while the command runs. */
  public Command(List<String> words, BooleanSupplier interrupted, Consumer<String> notes)
      throws IOException {
    this.words = words;
    this.interrupted = interrupted;
    this.notes = notes;
  }

  /**
   * Runs it to its end, with this process's input and output.
   *
   * @param suppressions files for the JUnit extension, if the tests use it
   * @param outputToError whether to keep its output out of a report on standard output
   * @throws Refusal if it cannot be started, or no JVM of its own was recorded
   */
  public Result run(List<String> agentOptions, List<Path> suppressions, boolean outputToError)
      throws IOException, InterruptedException {
    if (!fitsInOptions(folder)) {
      throw new Refusal(
          folder
              + " cannot be named in a JVM's options. Choose a temporary folder without , = % or"
              + " \", as in ANALYZER_OPTS=-Djava.io.tmpdir=/var/tmp.");
    }
    writeSettings(agentOptions, suppressions);
    Instant start = Instant.now();
    Process process = start(outputToError);
    Thread relay = new Thread(() -> relayOutput(process), "relay");
    relay.setDaemon(true);
    relay.start();
    int status = await(process);
    relay.join(GRACE.toMillis());
    return resultOf(status, awaitJvms(start));
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      // A JVM that is still running may hold its files, or add to them.
      Stream.concat(files, Stream.of(folder)).forEachOrdered(file -> file.toFile().delete());
    }
  }

  static boolean fitsInOptions(Path path) {
    return path.toString().chars().noneMatch(each -> ",=%\"".indexOf(each) >= 0);
  }

  private void writeSettings(List<String> agentOptions, List<Path> suppressions)
      throws IOException {
    var settings = new Properties();
    settings.setProperty(StarterAgent.AGENT_JAR, agentJar().toString());
    settings.setProperty(StarterAgent.AGENT_OPTIONS, String.join(",", agentOptions));
    if (!suppressions.isEmpty()) {
      settings.setProperty(
          SuppressionList.OF_ANALYZER,
          suppressions.stream()
              .map(file -> file.toAbsolutePath().toString())
              .collect(Collectors.joining(File.pathSeparator)));
    }
    try (OutputStream out = Files.newOutputStream(folder.resolve(StarterAgent.SETTINGS))) {
      settings.store(out, null);
    }
  }

  private Process start(boolean outputToError) throws IOException {
    List<String> line = new ArrayList<>(words);
    if (File.separatorChar == '\\') {
      // There mvn and gradlew are batch files, which only the shell finds.
      line.addAll(0, List.of("cmd", "/c"));
    }
    ProcessBuilder builder = new ProcessBuilder(line).inheritIO();
    builder.redirectOutput(outputToError ? Redirect.PIPE : Redirect.INHERIT);
    Map<String, String> environment = builder.environment();
    restoreCallersVariables(environment);
    String agent = "\"-javaagent:" + StarterJar.write(folder) + "=" + folder + "\"";
    environment.merge(TOOL_OPTIONS, agent, (theirs, ours) -> ours + " " + theirs);
    try {
      return builder.start();
    } catch (IOException e) {
      String cause = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      throw new Refusal(
          "'"
              + words.get(0)
              + "' cannot be run ("
              + cause.strip()
              + "). After -- comes a command, as in analyzer -- mvn test.");
    }
  }

  private static void restoreCallersVariables(Map<String, String> environment) {
    for (String hidden : List.copyOf(environment.keySet())) {
      if (hidden.startsWith(CALLERS)) {
        String value = Objects.requireNonNull(environment.remove(hidden));
        environment.compute(
            hidden.substring(CALLERS.length()), (name, ours) -> value.isEmpty() ? null : value);
      }
    }
  }

  private static void relayOutput(Process process) {
    try {
      process.getInputStream().transferTo(System.err);
    } catch (IOException closedAtItsEnd) {
      // Nothing more can come.
    }
  }

  /** A terminal gives Ctrl-C to the command too. A signal to the analyzer alone is passed on. */
  private int await(Process process) throws InterruptedException {
    while (!process.waitFor(BEAT_MILLIS, TimeUnit.MILLISECONDS)) {
      if (interrupted.getAsBoolean()) {
        if (!process.waitFor(GRACE.toMillis(), TimeUnit.MILLISECONDS)) {
          Stream.concat(Stream.of(process.toHandle()), process.descendants())
              .toList()
              .forEach(ProcessHandle::destroy);
        }
        break;
      }
    }
    return process.waitFor();
  }

  private List<StartedJvm> awaitJvms(Instant start) throws IOException, InterruptedException {
    long ended = System.nanoTime();
    List<StartedJvm> jvms = StartedJvm.allIn(folder);
    while (jvms.isEmpty()
        ? System.nanoTime() - ended < GRACE.toNanos()
        : System.nanoTime() - ended < PATIENCE.toNanos()
            && jvms.stream().anyMatch(StartedJvm::isRunning)) {
      Thread.sleep(BEAT_MILLIS);
      jvms = StartedJvm.allIn(folder);
    }
    // From here on, a JVM that starts is left alone.
    Files.delete(folder.resolve(StarterAgent.SETTINGS));
    jvms = StartedJvm.allIn(folder);
    for (StartedJvm jvm : jvms) {
      if (jvm.isRunning()) {
        notes.accept(jvm.name() + " outlives the command, and is reported on as it is now.");
        jvm.stopRecording(start);
      }
    }
    return jvms;
  }

  private Result resultOf(int status, List<StartedJvm> jvms) {
    List<Path> recordings = new ArrayList<>();
    List<Gap> gaps = new ArrayList<>();
    if (status != 0 || interrupted.getAsBoolean()) {
      String end = interrupted.getAsBoolean() ? "was interrupted" : "failed with status " + status;
      gaps.add(
          Gap.hiding(
              "command-failed", "The command " + end + ", so it may not have done all its work."));
    }
    jvms.forEach(
        jvm -> jvm.recording().ifPresentOrElse(recordings::add, () -> gaps.add(jvm.gap())));
    if (recordings.isEmpty()) {
      String causes = gaps.stream().map(Gap::message).distinct().collect(Collectors.joining(" "));
      throw new Refusal(
          "Nothing was checked. "
              + (gaps.isEmpty()
                  ? "The command started no JVM, apart from build tools. Make it run the tests,"
                      + " as with gradle test --rerun, and keep "
                      + TOOL_OPTIONS
                      + " in their environment."
                  : causes));
    }
    return new Result(recordings, gaps);
  }

  /** The recorder's jar, which the analyzer has on its class path. */
  private static Path agentJar() {
    try {
      return Path.of(
          SuppressionList.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}

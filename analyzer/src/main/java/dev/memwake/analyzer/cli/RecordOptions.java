package dev.memwake.analyzer.cli;

import dev.memwake.analyzer.model.Refusal;
import dev.memwake.format.Packages;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make a recording, of a running JVM or of a command. */
final class RecordOptions {
  private static final Pattern DURATION =
      Pattern.compile("(\\d{1,9}(?:\\.\\d+)?)(ms|s|m|min|h|d|)");

  @Option(
      names = "--pid",
      arity = "0..1",
      paramLabel = "PID",
      description = "Attach to this JVM, record it and report. With no PID, list the JVMs.")
  private @Nullable String pid;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "How long to record, such as 30s or 5m. The default is until Ctrl-C.")
  private @Nullable String duration;

  @Option(names = "--save", paramLabel = "FILE", description = "Keep the recording in this file.")
  private @Nullable Path save;

  @Option(
      names = "--agent",
      split = ",",
      paramLabel = "NAME=VALUE",
      description =
          "The agent's options, such as malloc=off. An attach has sample=512k by default.")
  private List<String> agent = new ArrayList<>();

  /** Refuses options that do not go with a command. */
  void checkForCommand(List<String> command, List<Path> recordings) {
    if (command.isEmpty()) {
      throw new Refusal("After -- comes a command, as in analyzer -- mvn test.");
    }
    if (pid != null || duration != null) {
      throw new Refusal("--pid and --duration are for an attach. A command runs to its end.");
    }
    if (!recordings.isEmpty()) {
      throw new Refusal("A command makes its own recordings. Leave out " + recordings.get(0) + ".");
    }
  }

  /** Refuses options that do not go together, where there is no command. */
  void check(List<Path> recordings) {
    // An unset shell variable must not turn an attach into a listing that passes.
    if ((pid == null || asksForList()) && (duration != null || save != null || !agent.isEmpty())) {
      throw new Refusal(
          "--duration, --save and --agent are for an attach or a command. Add --pid PID, or --"
              + " and a command.");
    }
    if (pid == null && recordings.isEmpty()) {
      throw new Refusal(
          "Name a RECORDING, a running JVM with --pid, or a command after --. See analyzer --help.");
    }
    if (pid != null && !recordings.isEmpty()) {
      throw new Refusal("--pid makes its own recording. Leave out " + recordings.get(0) + ".");
    }
  }

  boolean attaches() {
    return pid != null;
  }

  boolean asksForList() {
    return "".equals(pid);
  }

  long pid() {
    if (pid == null || !pid.matches("\\d{1,9}")) {
      throw new Refusal("'" + pid + "' is not a process id. analyzer --pid lists the JVMs.");
    }
    return Long.parseLong(pid);
  }

  Duration duration() {
    return duration == null ? Duration.ofNanos(Long.MAX_VALUE) : parse("--duration", duration);
  }

  @Nullable Path save() {
    return save;
  }

  List<String> agentOptions(Packages own) {
    List<String> options = new ArrayList<>();
    if (!own.isEmpty()) {
      options.add("packages=" + String.join(":", own.names()));
    }
    agent.forEach(option -> options.add(option.strip()));
    if (options.stream().anyMatch(option -> option.matches("file\\s*=.*"))) {
      throw new Refusal("--agent has no file= option. Use --save FILE.");
    }
    return options;
  }

  static Duration parse(String option, String text) {
    Matcher time = DURATION.matcher(text);
    if (!time.matches() || Double.parseDouble(time.group(1)) == 0) {
      throw new Refusal(option + " cannot be '" + text + "'. Give a time such as 30s, 5m or 1h.");
    }
    long unit =
        switch (time.group(2)) {
          case "ms" -> 1;
          case "m", "min" -> 60_000;
          case "h" -> 3_600_000;
          case "d" -> 86_400_000;
          default -> 1000;
        };
    return Duration.ofMillis(Math.round(Double.parseDouble(time.group(1)) * unit));
  }
}

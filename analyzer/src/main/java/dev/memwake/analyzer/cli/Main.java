package dev.memwake.analyzer.cli;

import dev.memwake.analyzer.attach.JvmList;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.read.CrashFiles;
import dev.memwake.analyzer.read.Recordings;
import dev.memwake.analyzer.replay.Replay;
import dev.memwake.analyzer.report.PprofReport;
import dev.memwake.analyzer.report.TextReport;
import dev.memwake.format.Packages;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code analyzer} command. */
@Command(
    name = "analyzer",
    description = "Reports the off-heap leaks, overruns and uses after release in JFR recordings.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    addMethodSubcommands = false,
    customSynopsis = {
      "analyzer [OPTION...] RECORDING...",
      "       analyzer [OPTION...] --pid PID",
      "       analyzer [OPTION...] -- COMMAND..."
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Clean",
      "1:Findings",
      "2:Bad usage, or nothing usable in the input",
      "3:No findings, but a gap could hide one, or the command failed"
    },
    footer = {
      "",
      "To check every JVM that a command starts:",
      "  analyzer -- mvn test",
      "To make a recording:",
      "  java -javaagent:memwake.jar=file=leaks.jfr ...",
      "To record a JVM that is running:",
      "  analyzer --pid 1234 --duration 30s"
    })
public final class Main implements Callable<Integer> {
  private static final int UNUSABLE = 2;

  @Mixin private RecordOptions recorder = new RecordOptions();

  @Mixin private FormatOptions formats = new FormatOptions();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write the report to this file, such as report.html.")
  private @Nullable Path output;

  @Option(names = "--blocks", description = "Also list every single live block.")
  private boolean blocks;

  @Option(
      names = "--packages",
      paramLabel = "NAME[:NAME]",
      description =
          "The program's own packages, for a command, an attach, a crash or async-profiler.")
  private Packages packages = Packages.NONE;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Judge only the last part of the recording, such as 2h.")
  private @Nullable String since;

  @Mixin private PolicyOptions policy = new PolicyOptions();

  @Option(names = "--completion", help = true, description = "Print completion for bash and zsh.")
  private boolean completion;

  @Parameters(
      arity = "0..*",
      converter = AnyPath.class,
      paramLabel = "RECORDING",
      description =
          "A .jfr file, plain or in gzip, zip or lz4, a folder of them, a JVM's hs_err log, or - for standard input.")
  private List<Path> recordings = new ArrayList<>();

  private final Terminal terminal;

  /** What follows {@code --}, which picocli would not tell from the recordings before it. */
  private final @Nullable List<String> command;

  private Main(Terminal terminal, @Nullable List<String> command) {
    this.terminal = terminal;
    this.command = command;
  }

  public static void main(String[] arguments) {
    Recordings.prepare();
    // Picocli would load java.sql and java.time for converters that no option has.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    Interrupt.exit(run(Terminal.ofThisProcess(), arguments));
  }

  /** Runs the command, and returns its exit status. */
  public static int run(Terminal terminal, String... arguments) {
    List<String> all = List.of(arguments);
    int dashes = all.indexOf("--");
    var main = new Main(terminal, dashes < 0 ? null : all.subList(dashes + 1, all.size()));
    try {
      return new CommandLine(main)
          .setOut(new PrintWriter(terminal.out()))
          .setErr(terminal.err())
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setExpandAtFiles(false)
          .registerConverter(Path.class, Main::path)
          .registerConverter(Packages.class, Main::packages)
          .setParameterExceptionHandler(
              (e, unused) -> main.refuse(e.getMessage() + ". See analyzer --help."))
          .setExecutionExceptionHandler((e, line, parsed) -> main.fail(e))
          .execute(dashes < 0 ? arguments : Arrays.copyOf(arguments, dashes));
    } catch (OutOfMemoryError e) {
      return main.refuse(
          "The recording needs more than the analyzer's "
              + (Runtime.getRuntime().maxMemory() >> 20)
              + " MiB of heap. Give it more, as in ANALYZER_OPTS=-Xmx8g.");
    }
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (completion) {
      terminal.out().write(AutoComplete.bash("analyzer", new CommandLine(this)));
      terminal.out().flush();
      return 0;
    }
    if (recordings.stream().anyMatch(recording -> recording.toString().isBlank())) {
      throw new Refusal("The name of a recording is empty. See analyzer --help.");
    }
    if (command == null) {
      recorder.check(recordings);
    } else {
      recorder.checkForCommand(command, recordings);
    }
    if (recorder.asksForList()) {
      terminal.out().write(JvmList.text());
      terminal.out().flush();
      return 0;
    }
    Format format = checkedFormat();
    if (command == null && !recorder.attaches()) {
      return report(format, recordings, List.of());
    }
    Path save = recorder.save();
    if (save != null) {
      OutputFile.checkSave(save, Stream.concat(inputs(), Stream.ofNullable(output)));
    }
    policy.checkInputs();
    if (command == null) {
      try (var live = new LiveRecording(recorder, packages, terminal)) {
        return report(format, List.of(live.make()), List.of());
      }
    }
    try (var run = new CommandRecording(command, terminal)) {
      boolean dataOnOutput = format != Format.TEXT && output == null;
      var made = run.make(recorder, packages, policy.suppressionFiles(), dataOnOutput);
      return report(format, made.recordings(), made.gaps());
    }
  }

  /** Refuses an output that would fail or do harm, before the work that leads up to it. */
  private Format checkedFormat() {
    if (Path.of("-").equals(output)) {
      output = null;
    }
    if (inputs().filter(Recordings.STANDARD_INPUT::equals).count() > 1) {
      throw new Refusal("Standard input can be read only once. Name a file for the other -.");
    }
    Format format = formats.format(output);
    if (format == Format.PPROF && output == null && terminal.live()) {
      throw new Refusal("A pprof profile is binary. Add -o heap.pb.gz, or redirect the output.");
    }
    if (output != null) {
      OutputFile.check(output, inputs());
    }
    return format;
  }

  private int report(Format format, List<Path> paths, List<Gap> gaps) {
    Analysis analysis = policy.judge(paths, gaps, this::analyze);
    write(format, analysis);
    if (!packages.isEmpty() && !recordings.isEmpty() && hasRecordersSites(analysis)) {
      terminal.note(
          "--packages cannot change the sites that the recorder chose. Record again with"
              + " packages="
              + String.join(":", packages.names())
              + " among the agent's options.");
    }
    // Whoever reads the log must learn the reason for the exit status.
    if (format != Format.TEXT || output != null) {
      gaps.stream().map(Gap::message).distinct().forEach(terminal::note);
    }
    if (format != Format.TEXT && format != Format.JSON) {
      terminal.err().println(TextReport.verdict(analysis));
      terminal.err().flush();
    }
    return switch (analysis.verdict()) {
      case CLEAN -> 0;
      case FINDINGS -> 1;
      case INCONCLUSIVE -> 3;
    };
  }

  /** The site of a crash is the analyzer's to choose, and so is each of async-profiler's. */
  private static boolean hasRecordersSites(Analysis analysis) {
    return analysis.runs().stream()
        .anyMatch(
            run ->
                run.tracker() != Run.Tracker.ASYNC_PROFILER && run.ending() != Run.Ending.CRASHED);
  }

  private Stream<Path> inputs() {
    return Stream.concat(recordings.stream(), policy.inputs());
  }

  /** An unset shell variable must not name the current folder. */
  private static Path path(String name) {
    if (name.isBlank()) {
      throw new CommandLine.TypeConversionException("the name is empty");
    }
    return Path.of(name);
  }

  private static Packages packages(String names) {
    try {
      return Packages.parse(names);
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(
          String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
    }
  }

  private Analysis analyze(List<Path> paths, List<Gap> gaps) {
    var files = new CrashFiles(paths);
    long from = since == null ? 0 : Recordings.endOf(files.recordings()) - lastPart(since);
    var replay = new Replay(packages, Math.max(0, from));
    gaps.forEach(replay::gap);
    try (var progress = new Progress(terminal)) {
      Recordings.read(files.recordings(), replay, progress);
    }
    replay.explainCrashes(files.named(), files::beside);
    return replay.finish(blocks);
  }

  private static long lastPart(String time) {
    return TimeUnit.MILLISECONDS.toNanos(RecordOptions.parse("--since", time).toMillis());
  }

  private void write(Format format, Analysis analysis) {
    try {
      if (format == Format.PPROF) {
        try (OutputStream file =
            output == null ? terminal.bytes() : Files.newOutputStream(output)) {
          PprofReport.write(analysis, file);
        }
      } else if (output == null) {
        formats.report(format, terminal.colour()).write(analysis, terminal.out());
        terminal.out().flush();
      } else {
        try (Writer file = Files.newBufferedWriter(output)) {
          formats.report(format, false).write(analysis, file);
        }
      }
    } catch (IOException e) {
      // A reader such as head has seen enough, and the verdict still stands.
      if (output != null || !"Broken pipe".equals(e.getMessage())) {
        throw new Refusal(
            "The report cannot be written (" + e + "). Check the place and its room.");
      }
    }
  }

  private int fail(Exception failure) {
    return refuse(
        failure instanceof Refusal
            ? String.valueOf(failure.getMessage())
            : "The recording cannot be analyzed (" + failure + "). Please report this as a bug.");
  }

  private int refuse(String message) {
    terminal.note(message);
    return UNUSABLE;
  }

  /** Picocli would hide the reason for refusing a parameter that is optional. */
  static final class AnyPath implements CommandLine.ITypeConverter<Path> {
    @Override
    public Path convert(String name) {
      return Path.of(name);
    }
  }

  /** Reads the version from the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {
        "Memwake analyzer " + Objects.requireNonNullElse(version, "(unpackaged)")
      };
    }
  }
}

package dev.memwake.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code analyzer -- COMMAND}, with a shell script for the command. */
class CommandIT {
  private static final String JOB = "\"$JAVA\" -XX:TieredStopAtLevel=1 programs.command.Job ";
  private static final String AWAIT_JOB = "until [ -e ready ]; do sleep 0.1; done";
  private static final String LEAK = "leak unsafe programs.command.Job.main ";

  @TempDir Path folder;
  private final Map<String, String> environment = new HashMap<>();

  @BeforeEach
  void keepEverythingInTheFolder() throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    environment.put("ANALYZER_OPTS", "-Djava.io.tmpdir=" + temporary);
    environment.put("XDG_CACHE_HOME", folder.resolve("my cache").toString());
    environment.put("CLASSPATH", Product.TEST_CLASSES.toString());
    environment.put("JAVA", Jdk.newest().tool("java").toString());
    environment.put("OLDEST", Jdk.oldest().tool("java").toString());
  }

  @Test
  void everyJvmIsInOneReportAndKeepsItsInputOutputAndOptions() {
    environment.put("JAVA_TOOL_OPTIONS", "-Dtool=\"a b\"");
    environment.put("JDK_JAVA_OPTIONS", "-Dlauncher=c");
    String script = JOB + "leak & \"$OLDEST\" programs.command.Job echo leak; wait";
    List<Object> piped = new ArrayList<>(List.of("sh", "-c", "printf hello | \"$@\"", "sh"));
    piped.addAll(command(script, "--format=json", "--save=all.jfr"));

    Outcome outcome = Outcome.of(folder, environment, piped);

    assertThat(outcome.err()).contains("hello a b c");
    JsonReport report = jsonOf(outcome);
    assertThat(report.status()).isEqualTo(1);
    assertThat(report.findings()).containsExactly(LEAK + "2 96");
    assertThat(report.rows("runs")).hasSize(2);
    JsonReport saved = JsonReport.of(folder.resolve("all.jfr"));
    assertThat(saved.findings()).isEqualTo(report.findings());
    assertThat(saved.json().get("resident")).isEqualTo(report.json().get("resident"));
    assertThat(folder.resolve("tmp")).isEmptyDirectory();
    assertThat(Analyzer.run("--packages=programs", folder.resolve("all.jfr")).err())
        .contains("--packages cannot change the sites", "packages=programs");
  }

  @Test
  void aSoundCommandIsCleanAndItsEnvironmentIsHarmlessAfterwards() throws IOException {
    Outcome outcome = run(JOB + "work; echo said; printf %s \"$JAVA_TOOL_OPTIONS\" > options");

    assertThat(outcome.status()).as(outcome.toString()).isZero();
    assertThat(outcome.out()).startsWith("said\n").contains("No findings");
    environment.put("JAVA_TOOL_OPTIONS", Files.readString(folder.resolve("options")));
    Outcome later = Outcome.of(folder, environment, List.of("sh", "-c", JOB + "leak"));
    assertThat(later.status()).isZero();
    assertThat(later.err()).doesNotContain("memwake:");
  }

  @Test
  void aFailureAndAJvmThatWasHaltedAreGaps() {
    Outcome outcome = run(JOB + "work & " + JOB + "leak halt; wait; exit 7", "--format=json");

    assertThat(outcome.status()).isEqualTo(3);
    assertThat(jsonOf(outcome).table("gaps", "code")).containsExactly("command-failed", "killed");
    assertThat(outcome.err()).contains("status 7");
  }

  @Test
  void aCrashIsFoundInTheFolderOfItsJvm() {
    Outcome outcome = run("ulimit -c 0; mkdir sub; cd sub; " + JOB + "work crash", "--format=json");

    assertThat(jsonOf(outcome).table("findings", "kind")).containsExactly("crash");
  }

  @Test
  void aSignalToTheAnalyzerEndsTheCommandAndGivesTheReport() {
    String script = "(" + AWAIT_JOB + "; kill $PPID) & " + JOB + "work ready wait; sleep 300";

    Outcome outcome = run(script, "--format=json");

    assertThat(jsonOf(outcome).table("runs", "ending")).containsExactly("exited");
    assertThat(outcome.status()).isEqualTo(3);
    assertThat(outcome.err()).contains("was interrupted");
  }

  @Test
  void aJvmThatOutlivesTheCommandIsReportedOnAndStopsRecording() throws IOException {
    try {
      Outcome outcome =
          run(JOB + "work ready wait > log 2>&1 & echo $! > pid; " + AWAIT_JOB, "--format=json");

      assertThat(outcome.err()).contains("outlives the command");
      assertThat(jsonOf(outcome).table("runs", "ending")).containsExactly("running");
      assertThat(Outcome.of(folder, Jdk.newest().tool("jcmd"), pid(), "JFR.check").out())
          .contains("No available recordings");
    } finally {
      ProcessHandle.of(pid()).ifPresent(ProcessHandle::destroy);
    }
  }

  @Test
  void aCommandThatStartsOnlyToolsHasCheckedNothing() {
    Outcome outcome = run("\"$JAVA\" -version; \"${JAVA}c\" -version");

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains("The command started no JVM");
  }

  @ParameterizedTest
  @CsvSource({
    "--, After -- comes a command",
    "leaks.jfr -- true, Leave out leaks.jfr",
    "--duration 5s -- true, are for an attach",
    "--agent file=a.jfr -- true, Use --save",
    "--suppressions missing.supp -- true, does not exist"
  })
  void badUsageIsRefusedBeforeAnythingRuns(String arguments, String message) {
    assertThat(Analyzer.refusal((Object[]) arguments.split(" "))).contains(message);
  }

  private long pid() throws IOException {
    return Long.parseLong(Files.readString(folder.resolve("pid")).strip());
  }

  private Outcome run(String script, String... options) {
    return Outcome.of(folder, environment, command(script, options));
  }

  private static List<Object> command(String script, String... options) {
    List<Object> command = new ArrayList<>(List.of(Product.ANALYZER));
    command.addAll(List.of(options));
    command.addAll(List.of("--", "sh", "-c", script));
    return command;
  }

  static JsonReport jsonOf(Outcome outcome) {
    assertThat(outcome.out()).as(outcome.toString()).startsWith("{");
    return new JsonReport(
        outcome.status(), JsonParser.parseString(outcome.out()).getAsJsonObject());
  }
}

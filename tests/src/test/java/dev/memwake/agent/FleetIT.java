package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.harm.Neighbour;

/** The agent's flag is in every JVM's options, on machines that are not all as they should be. */
class FleetIT {
  private static final Map<String, String> EVERY_JVM =
      Map.of("JAVA_TOOL_OPTIONS", "-javaagent:" + Product.RECORDER + "=file=run.jfr");

  @TempDir Path folder;

  @Test
  void aFileThatCannotBeWrittenCostsOneLine() {
    assertRunsWithOneLine(
        program(Jdk.newest(), "no/such.jfr"), "file=no/such.jfr cannot be written");
  }

  @Test
  void soDoesARuntimeWithNoFlightRecorder() {
    Program program =
        program(Jdk.oldest(), "run.jfr").flags("--limit-modules=java.instrument,jdk.unsupported");

    assertRunsWithOneLine(program, "needs the module jdk.jfr");
  }

  @OnEveryJdk
  void soDoesAFlightRecorderWithNoFolder(Jdk jdk) throws IOException {
    Path noFolder = Files.createFile(folder.resolve("file")).resolve("tmp");

    assertRunsWithOneLine(
        program(jdk, "run.jfr").flags("-Djava.io.tmpdir=" + noFolder),
        "Flight Recorder cannot start");
  }

  @OnEveryJdk
  void theJdksToolsLeaveTheFileAlone(Jdk jdk) throws IOException {
    Path file = Files.writeString(folder.resolve("run.jfr"), "evidence");

    for (List<?> tool :
        List.of(List.of(jdk.tool("jcmd"), "-h"), List.of(jdk.tool("keytool"), "-help"))) {
      Outcome outcome = Outcome.of(folder, EVERY_JVM, tool);
      assertThat(outcome.status()).as(outcome.toString()).isZero();
      assertThat(outcome.err()).doesNotContain("memwake:");
    }
    assertThat(file).hasContent("evidence");
  }

  @Test
  void aProgramThatIsRunFromItsSourceIsNoTool() throws IOException {
    Files.writeString(
        folder.resolve("Script.java"), "class Script { public static void main(String[] a) {} }");

    Outcome.of(folder, EVERY_JVM, List.of(Jdk.oldest().tool("java"), "Script.java"));

    assertThat(folder.resolve("run.jfr")).isNotEmptyFile();
  }

  @Test
  void aSecondProcessRecordsBesideTheFirst() throws IOException {
    // A process that was killed left this behind.
    Files.createFile(folder.resolve(".run.jfr.lock"));
    Program program = program(Jdk.oldest(), "run.jfr");

    Outcome outcome = program.run(program.command().toArray(String[]::new));

    List<Path> others;
    try (Stream<Path> files = Files.list(folder)) {
      others = files.filter(file -> !file.equals(program.recordingFile())).toList();
    }
    assertThat(others).singleElement().asString().matches(".*/run-\\d+\\.jfr");
    assertThat(outcome.err())
        .hasLineCount(1)
        .contains("so this one records to " + others.get(0).toRealPath());
    assertThat(JsonReport.of(program.recordingFile()).findings())
        .containsExactly("leak unsafe programs.harm.Neighbour.loseInTheFirst 1 11");
    assertThat(JsonReport.of(others.get(0)).findings())
        .containsExactly("leak unsafe programs.harm.Neighbour.loseInTheSecond 1 22");
  }

  private Program program(Jdk jdk, String file) {
    return new Program(jdk, folder, Neighbour.class).withoutRecording().agent("file=" + file);
  }

  private static void assertRunsWithOneLine(Program program, String reason) {
    Outcome outcome = program.run();

    assertThat(outcome.status()).as(outcome.toString()).isZero();
    assertThat(outcome.out()).isEqualToIgnoringNewLines("done");
    // The JVM has warnings of its own, for Unsafe and for a missing folder.
    assertThat(outcome.err().lines().filter(line -> !line.startsWith("WARNING")))
        .singleElement()
        .asString()
        .startsWith("memwake: nothing is recorded")
        .contains(reason);
  }
}

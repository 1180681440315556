package dev.memwake.junit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The extension without the agent, with a recording, and on the oldest API. */
class SetUpsIT {
  @TempDir Path folder;

  @Test
  void withoutTheAgentItChecksTheLibraryAndSaysOnceIfItSawNothing() throws IOException {
    Program program = Jupiter.NEWEST.program(folder).withoutRecording();
    Results results = Results.of(program, "Allowances$Idle", "Allowances$Idle", "Bugs");
    assertThat(results.outcome().err()).containsOnlyOnce("nothing was tracked");
    results.assertPassed("Allowances/Idle/nothing/#1", "Bugs/leaksUnsafe");
    results.assertFailed("Bugs/leaks").contains("3 blocks");
    results.assertFailed("Bugs/overflowsAndLeaks").contains("overflow:");
    assertThat(Jupiter.NEWEST.results().outcome().err()).doesNotContain("nothing was tracked");
  }

  @Test
  void aRecordingHasEachTestAndNamesTheOneThatLeaked() throws IOException {
    Program program = Jupiter.OLDEST.program(folder).agent();
    Results.of(program, "Allowances");

    assertThat(RecordingFile.readAllEvents(program.recordingFile()))
        .filteredOn(event -> event.getEventType().getName().equals("memwake.Test"))
        .map(
            event ->
                event.getString("test").replace("programs.junit.Allowances.", "")
                    + " "
                    + event.getLong("blocks")
                    + " "
                    + event.getLong("peakBytes")
                    + " "
                    + event.getBoolean("clean"))
        .containsExactlyInAnyOrder(
            "staysAtItsPeak 10 100 true",
            "passesItsPeak 2 101 false",
            "passesItsPeakInGarbage 2 120 false",
            "hasItsOwnPeak 2 157 true",
            "leaksBesideWhatIsExpected 2 16 false");
    JsonReport report = JsonReport.of(program.recordingFile());
    assertThat(report.table("findings", "site", "bytes"))
        .as("the expected leak is no finding, not even at exit")
        .containsExactlyInAnyOrder(
            "programs.junit.Allowances.leaksBesideWhatIsExpected 9",
            "programs.junit.Allowances.optsOut 500");
    assertThat(Outcome.of(folder, Product.ANALYZER, program.recordingFile()).out())
        .containsPattern("test.* programs.junit.Allowances.leaksBesideWhatIsExpected");
    assertThat(Analyzer.run("--blocks", program.recordingFile()).out())
        .containsPattern("0x.* in programs.junit.Allowances.leaksBesideWhatIsExpected");
  }

  @Test
  void itCompilesAgainstTheOldestApi() throws IOException {
    String jars =
        Jupiter.OLDEST.jars().stream().map(Path::toString).collect(joining(File.pathSeparator));
    String others =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> !Path.of(jar).getFileName().toString().startsWith("junit-"))
            .collect(joining(File.pathSeparator));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none", "-d", folder.toString(), "-cp", jars + File.pathSeparator + others));
    try (Stream<Path> sources =
        Files.list(Product.ROOT.resolve("recorder/src/main/java/dev/memwake/junit"))) {
      sources.forEach(source -> arguments.add(source.toString()));
    }
    var errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString()).isZero();
  }
}

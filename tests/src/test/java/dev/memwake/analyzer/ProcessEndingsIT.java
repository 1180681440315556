package dev.memwake.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import programs.recording.Service;

/** Recordings of a process that is still running, that crashed, or that was killed. */
class ProcessEndingsIT {
  private static final String KEPT = "live unsafe programs.recording.Service.keep 7 7000";
  private static final String KEPT_LATE = "live unsafe programs.recording.Service.keepLate 1 50";

  @TempDir Path folder;

  @OnEveryJdk
  void liveIsNotLeakedInADumpOrAfterAKill(Jdk jdk) throws Exception {
    Path repository = folder.resolve("repository");
    var program =
        new Program(jdk, folder, Service.class)
            .agent()
            .flags("-XX:FlightRecorderOptions:repository=" + repository);
    Process service =
        new ProcessBuilder(program.command("wait"))
            .directory(folder.toFile())
            .redirectError(folder.resolve("err.txt").toFile())
            .start();
    Path dump = folder.resolve("dump.jfr");
    try {
      assertThat(service.inputReader().readLine()).isEqualTo("ready");
      Outcome.of(folder, jdk.tool("jcmd"), service.pid(), "JFR.dump", "filename=" + dump);
    } finally {
      service.destroyForcibly().waitFor();
    }

    JsonReport running = Analyzer.json(dump);
    running.assertClean();
    assertThat(running.live()).contains(KEPT, KEPT_LATE);
    assertThat(running.table("runs", "pid", "ending")).containsExactly(service.pid() + " running");
    assertThat(running.json().get("notes").toString()).contains("had not exited");

    JsonReport killed = Analyzer.json(repository);
    assertThat(killed.status()).isEqualTo(3);
    assertThat(killed.table("gaps", "code")).containsExactly("unfinished");
    assertThat(killed.live()).contains(KEPT, KEPT_LATE);
    assertThat(Analyzer.refusal(program.recordingFile())).contains("is empty", "repository");
  }

  @OnEveryJdk
  void crashRecordingHasTheLastCensusAndTheEventsSince(Jdk jdk) throws IOException {
    new Program(jdk, folder, Service.class)
        .agent()
        .flags("-XX:-CreateCoredumpOnCrash")
        .run("crash");
    Path emergency;
    try (var files = Files.newDirectoryStream(folder, "hs_err_pid*.jfr")) {
      emergency = files.iterator().next();
    }

    JsonReport report = Analyzer.json(emergency);
    assertThat(report.findings()).containsExactly("crash jvm programs.recording.Service.main 0 0");
    assertThat(report.live()).contains(KEPT, KEPT_LATE);
    assertThat(report.table("runs", "ending")).containsExactly("crashed");

    List<byte[]> chunks = Chunks.of(emergency);
    // Beside the crash's recording, the chunk would lead the analyzer to the whole of it.
    Path alone = Files.createDirectory(folder.resolve("elsewhere")).resolve("last.jfr");
    JsonReport lastChunk = Analyzer.json(Files.write(alone, chunks.get(chunks.size() - 1)));
    assertThat(lastChunk.table("findings", "kind")).containsExactly("crash");
    assertThat(lastChunk.table("gaps", "code")).containsExactly("no-census");
  }
}

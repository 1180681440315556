package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Gcc;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.process.Rising;

/** With no option, the first report has the line that makes C, the JVM or metaspace grow. */
@EnabledOnOs(OS.LINUX)
class FirstRunIT {
  private static final String PROGRAM = Rising.class.getName() + ".";

  @TempDir Path folder;

  private String library = "";

  private record Run(Path recording, CompletableFuture<Outcome> end) {
    /** The program must have ended well, and have heard nothing of the agent. */
    JsonReport report(boolean loadsTheProfiler) {
      Outcome outcome = end.join();
      assertThat(outcome.status()).as(outcome.toString()).isZero();
      assertThat(outcome.err()).isEmpty();
      assertThat(outcome.out().strip()).isEqualTo(String.valueOf(loadsTheProfiler));
      return JsonReport.of(recording);
    }
  }

  /** The programs mostly sleep, so they run side by side. */
  @OnEveryJdk
  void onlyAProcessThatKeepsGrowingGetsTheProfiler(Jdk jdk) throws IOException {
    library = Gcc.library(folder, Rising.C_SOURCE).toString();
    Path unusable = Files.createDirectory(folder.resolve("a,b"));
    Run losing = start(jdk, "lose", 13);
    Run pinning = start(jdk, "pin", 13, "-XX:NativeMemoryTracking=summary");
    Run warming = start(jdk, "warm", 8);
    Run hindered = start(jdk, "lose", 9, "-Djava.io.tmpdir=" + unusable);
    Run generating = start(jdk, "generate", 8);
    Stream.of(losing, pinning, warming, hindered, generating).forEach(run -> run.end().join());

    JsonReport lost = losing.report(true);
    assertThat(findings(lost)).containsExactly("growth malloc " + PROGRAM + "scale");
    assertThat(lost.rows("findings").toString()).contains("Java_programs_process_Rising_lose");
    assertThat(lost.table("gaps", "couldHideFinding")).doesNotContain("true");

    assertThat(findings(pinning.report(true)))
        .containsExactly("growth jvm " + PROGRAM + "register");
    assertThat(Analyzer.run(pinning.recording()).out().replaceAll("\\s+", " "))
        .contains("own memory, for JNI references", "category \"Internal\" rose most");

    assertThat(warming.report(false).status()).isZero();

    assertThat(hindered.report(false).table("gaps", "code", "couldHideFinding"))
        .containsExactlyInAnyOrder("malloc-unavailable false", "untracked-growth true");

    JsonReport generated = generating.report(false);
    assertThat(findings(generated))
        .containsExactlyInAnyOrder(
            "growth generated-class " + PROGRAM + "generateInOneLoader",
            "growth generated-class " + PROGRAM + "generateAndKeep");
    assertThat(generated.rows("findings"))
        .map(JsonReport::heldBy)
        .anyMatch(by -> by.contains("KEPT"));
  }

  private Run start(Jdk jdk, String work, int seconds, String... flags) throws IOException {
    Program program =
        new Program(jdk, Files.createTempDirectory(folder, work), Rising.class)
            .withoutRecording()
            .agent("file=run.jfr")
            .flags("-Xmx64m")
            .flags(flags);
    return new Run(
        program.recordingFile(),
        CompletableFuture.supplyAsync(
            () -> program.run(work, String.valueOf(seconds), library),
            task -> new Thread(task).start()));
  }

  private static Iterable<String> findings(JsonReport report) {
    return report.table("findings", "kind", "source", "site");
  }
}

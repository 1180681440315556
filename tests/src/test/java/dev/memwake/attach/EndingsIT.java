package dev.memwake.attach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Await;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.attach.Idle;

/** The ways in which an attach can end, and the targets that are out of the ordinary. */
@EnabledOnOs(OS.LINUX)
class EndingsIT {
  private static final String TABLE = "direct-buffer 1 " + Idle.BYTES;

  @TempDir Path folder;

  @Test
  void aKilledAnalyzerLeavesNothingAndAnInterruptedOneReports() throws Exception {
    try (var idle = idle("-javaagent:" + Product.RECORDER)) {

      Process killed = analyzer(idle);
      killed.destroyForcibly().waitFor();

      Await.until("the agent's thread to end", () -> !idle.isAttached());
      assertThat(idle.chunks()).isEmpty();
      assertThat(idle.attachFolders()).isEmpty();

      Process interrupted = analyzer(idle);
      interrupted.destroy();

      assertThat(interrupted.waitFor()).isZero();
      assertThat(Files.readString(folder.resolve("report.txt")))
          .startsWith("No findings")
          .containsPattern("before the attach\n +held by static programs.attach.Idle.TABLE")
          .doesNotContain("\033");
      assertThat(idle.finish()).isEqualTo("ready\n");
    }
  }

  @Test
  void aBadOptionLeavesTheTargetAloneAndItsExitEndsTheAttach() throws Exception {
    try (var idle = idle()) {
      Path handles = Files.writeString(folder.resolve("bad.handles"), "nonsense\n");
      assertThat(Analyzer.refusal("--pid", idle.pid(), "--agent", "sample=often"))
          .contains("sample cannot be 'often'");
      assertThat(Analyzer.refusal("--pid", idle.pid(), "--agent", "handles=" + handles))
          .contains("bad.handles");

      Process analyzer = analyzer(idle);
      assertThat(idle.finish()).isEqualTo("ready\n");

      assertThat(analyzer.waitFor()).isZero();
      assertThat(Files.readString(folder.resolve("report.txt")))
          .contains("ended while it was recorded", "static programs.attach.Idle.TABLE");
    }
  }

  @Test
  void aTargetWithItsOwnMountsIsGivenACopyOfTheAgent() throws IOException {
    assumeTrue(Outcome.of(folder, "sh", "-c", "unshare --mount true").status() == 0);
    // The classes stay in reach as the working folder, wherever the checkout is.
    String script =
        "cd \"$0\" && mount -t tmpfs none \"$1\" && mount -t tmpfs none /tmp"
            + " && mount --no-canonicalize --bind . /mnt && exec \"$2\" -cp /mnt programs.attach.Idle";
    Path libraries = Product.RECORDER.getParent();
    List<String> command =
        Stream.of(
                "unshare",
                "--mount",
                "sh",
                "-c",
                script,
                Product.TEST_CLASSES,
                libraries,
                Jdk.oldest().tool("java"))
            .map(String::valueOf)
            .toList();
    try (var idle = new Running(folder, command)) {
      JsonReport report = Analyzer.json("--pid", idle.pid(), "--duration=1ms");

      assertThat(EarlierBlocksIT.heldBy(report, "Idle.TABLE")).containsExactly(TABLE);
      assertThat(Running.files("/proc/" + idle.pid() + "/root/tmp"))
          .noneMatch(file -> file.getName().startsWith("memwake"));
      assertThat(Path.of("/tmp/.java_pid" + idle.pid())).doesNotExist();
      assertThat(idle.finish()).isEqualTo("ready\n");
    }
  }

  private Running idle(String... flags) throws IOException {
    return new Running(folder, Running.java(Jdk.oldest(), Idle.class, List.of(), flags));
  }

  /** Returns once it is recording, and would take a signal as a request for the report. */
  private Process analyzer(Running target) throws IOException {
    Process analyzer =
        new ProcessBuilder(Product.ANALYZER.toString(), "--pid", Long.toString(target.pid()))
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("report.txt").toFile())
            .start();
    Await.until("the recording", () -> !target.attachFolders().isEmpty() || !analyzer.isAlive());
    assertThat(target.chunks()).isNotEmpty();
    return analyzer;
  }
}

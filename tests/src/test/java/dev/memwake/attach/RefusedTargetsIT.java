package dev.memwake.attach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.attach.Idle;

@EnabledOnOs(OS.LINUX)
class RefusedTargetsIT {
  @TempDir Path folder;

  @Test
  void aProcessThatIsNoJvmGetsNoSignal() throws IOException {
    String script = "trap 'echo signalled' QUIT; echo ready; read line; exit 0";
    try (var shell = new Running(folder, List.of("sh", "-c", script))) {
      assertThat(Analyzer.refusal("--pid", shell.pid())).contains("is not a HotSpot JVM");
      assertThat(shell.finish()).isEqualTo("ready\n");
      assertThat(Analyzer.refusal("--pid", shell.pid())).contains("There is no process");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-XX:+DisableAttachMechanism -XX:-UsePerfData -Xrs, attaching disabled",
    "-XX:-EnableDynamicAgentLoading, forbids agents"
  })
  void aJvmThatForbidsItIsLeftAsItWas(String flags, String said) throws IOException {
    List<String> command = Running.java(Jdk.newest(), Idle.class, List.of(), flags.split(" "));
    try (var idle = new Running(folder, command)) {
      assertThat(Analyzer.refusal("--pid", idle.pid())).contains(said, "-javaagent");
      assertThat(idle.finish()).isEqualTo("ready\n");
    }
  }

  @Test
  void theListNamesAProgramWithoutItsArguments() throws IOException {
    List<String> command = Running.java(Jdk.oldest(), Idle.class, List.of(), "-Dkey=secret");
    command.add("secret");
    try (var idle = new Running(folder, command)) {
      Outcome list = Analyzer.run("--pid");

      assertThat(list.status()).isZero();
      assertThat(list.out())
          .containsPattern(" " + idle.pid() + " +[\\d.]+ MiB  programs.attach.Idle\n")
          .doesNotContain("secret");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--pid tomcat, not a process id",
    "--pid 999999999 --duration soon, such as 30s",
    "--pid 999999999 --agent file=a.jfr, Use --save",
    "--pid 999999999 --save no/such/folder.jfr, a folder that exists",
    "--pid 999999999 --save same -o same, named twice",
    "--pid 999999999 leaks.jfr, makes its own recording",
    "--pid --duration 5s, Add --pid PID",
    "--duration 5s leaks.jfr, Add --pid"
  })
  void badUsageIsRefusedBeforeAnyAttach(String arguments, String said) {
    assertThat(Analyzer.refusal((Object[]) arguments.split(" "))).contains(said);
  }
}

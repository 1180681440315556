package dev.memwake.analyzer.attach;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.memwake.analyzer.model.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Works on a made-up {@code /proc}, for the processes that a test cannot start. */
class PreflightTest {
  private static final String STATUS =
      "State:\tS (sleeping)\nTgid:\t77\nUid:\t0\t1000\t0\t0\nNSpid:\t77\t1\n"
          + "SigCgt:\t2000000101005ccf\n";

  @TempDir Path folder;

  @BeforeEach
  void makeAJvm() throws IOException {
    write("status", STATUS);
    write("maps", "7f00-7f01 r-xp 00000000 08:01 12 /opt/jdk/lib/server/libjvm.so (deleted)\n");
    write("root/opt/jdk/release", "JAVA_VERSION=\"21.0.2\"\n");
    write("task/80/comm", "Signal Dispatch\n");
  }

  @Test
  void aJvmThatListensPasses() {
    assertThatCode(this::check).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @CsvSource({
    "S (sleeping), Z (zombie), There is no process 77",
    "S (sleeping), T (stopped), kill -CONT 77",
    "77, 76, There is no process 77",
    "1000, 1001, sudo -u '#1001'",
    "5ccf, 5ccb, does not listen"
  })
  void itsStatusCanRuleItOut(String usual, String instead, String said) throws IOException {
    write("status", STATUS.replace(usual, instead));

    assertThatThrownBy(this::check).isInstanceOf(Refusal.class).hasMessageContaining(said);
  }

  @ParameterizedTest
  @CsvSource({"1.8.0_402, 8", "11.0.22, 11", "16, 16"})
  void anOlderJdkIsNamed(String version, String named) throws IOException {
    write("root/opt/jdk/release", "JAVA_VERSION=\"" + version + "\"\n");

    assertThatThrownBy(this::check).hasMessageContaining("runs on JDK " + named + ".");
  }

  @Test
  void theCommandLineOverridesTheEnvironment() throws IOException {
    write("environ", "JAVA_TOOL_OPTIONS=-XX:+DisableAttachMechanism\0");
    assertThatThrownBy(this::check).hasMessageContaining("attaching disabled");

    write("cmdline", "java\0-XX:-DisableAttachMechanism\0");
    assertThatCode(this::check).doesNotThrowAnyException();
  }

  @Test
  void aJvmWithASocketNeedsNoSignal() throws IOException {
    write("status", STATUS.replace("5ccf", "5ccb"));
    write("root/tmp/.java_pid1", "");

    assertThatCode(this::check).doesNotThrowAnyException();
  }

  private void check() {
    Preflight.check(new LinuxProcess(77, folder), "1000");
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }
}

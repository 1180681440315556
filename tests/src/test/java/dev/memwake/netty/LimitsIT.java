package dev.memwake.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import programs.netty.BigLeak;
import programs.netty.NearTheLimit;
import programs.netty.OneBuffer;
import programs.netty.Redeploy;
import programs.netty.Released;

class LimitsIT {
  @TempDir Path folder;

  /** With its own count, Netty takes memory from Unsafe and the JDK's limit does not see it. */
  @ParameterizedTest
  @CsvSource({
    "netty-4.1, 8, false",
    "netty-4.1, 256, false",
    "netty-4.1, 256, true",
    "netty-4.2, 256, false"
  })
  void theQuarantineLeavesAProgramAllItsDirectMemory(String name, int megabytes, boolean ownCount) {
    Netty netty = new Netty(name);
    Program program =
        netty
            .program(Jdk.installed().get(0), folder, NearTheLimit.class)
            .flags("-XX:MaxDirectMemorySize=" + megabytes + "m")
            .agent();
    if (ownCount) {
      program.flags(
          "--add-opens=java.base/java.nio=ALL-UNNAMED",
          netty.property("tryReflectionSetAccessible=true"));
    }

    Outcome outcome = program.run(Integer.toString(megabytes));

    assertThat(outcome.status()).as(outcome.toString()).isZero();
    assertThat(outcome.out()).startsWith("in use: 0");
    JsonReport.of(program.recordingFile()).assertClean();
  }

  @Test
  void anUnknownVersionRunsAsBeforeAndIsAGap() {
    Program program = Netty.V40.program(Jdk.installed().get(0), folder, OneBuffer.class).agent();

    Outcome outcome = program.run();

    assertThat(outcome.out()).as(outcome.toString()).isEqualToIgnoringNewLines("42 false true");
    assertThat(outcome.err()).containsOnlyOnce("The source 'netty' is switched off");
    JsonReport report = JsonReport.of(program.recordingFile());
    assertThat(report.status()).isEqualTo(3);
    assertThat(report.json().get("gaps").toString()).contains("not one that Memwake knows");
  }

  /** About 1,000 samples, so 20% is over six standard deviations. */
  @Test
  void samplingEstimatesALeakOfBuffersThatGrew() {
    JsonReport report =
        Netty.V42.program(Jdk.newest(), folder, BigLeak.class).agent("sample=64k").report();

    assertThat(report.table("findings", "kind", "source", "site", "estimated"))
        .containsExactly("leak netty programs.netty.BigLeak.main true");
    assertThat(report.rows("findings").get(0).get("bytes").getAsInt())
        .isCloseTo(BigLeak.BYTES, withinPercentage(20));
  }

  @ParameterizedTest
  @ValueSource(strings = {"netty-4.1", "netty-4.2"})
  void aReleasedBufferAndItsPoolAnswerAsTheyDoWithoutTheAgent(String name) {
    // Netty's own detector wraps buffers at random.
    Netty netty = new Netty(name);
    String undisturbed = netty.property("leakDetection.level=disabled");
    Outcome plain =
        netty
            .program(Jdk.oldest(), folder, Released.class)
            .flags(undisturbed)
            .withoutRecording()
            .run();
    Outcome tracked =
        netty.program(Jdk.oldest(), folder, Released.class).flags(undisturbed).agent().run();

    assertThat(plain.out())
        .as(plain.err())
        .contains("IllegalReferenceCountException")
        .endsWith("0\n0 2\nfalse\n" + (name.endsWith("4.2") ? 1 : 0) + "\n");
    assertThat(tracked.out().lines()).containsExactlyElementsOf(plain.out().lines().toList());
  }

  @Test
  void anApplicationWithItsOwnNettyCanBeUnloaded() {
    Program program = Netty.V41.program(Jdk.oldest(), folder, Redeploy.class).agent();

    assertThat(program.run().out()).isEqualToIgnoringNewLines("unloaded");
    JsonReport.of(program.recordingFile()).assertClean();
  }
}

package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.harm.PoorStacks;

class PoorStacksIT {
  @TempDir Path folder;

  /** This heap has room for some 2,000 whole stacks. */
  @Test
  void pastTheLimitOnStacksNoFreeIsRefusedAndNoErrorThrown() {
    Program program =
        new Program(Jdk.newest(), folder, PoorStacks.class)
            .agent("onError=throw", "stacks=all", "zombies=*.Sink")
            .flags("-Xmx32m", "-XX:MaxDirectMemorySize=5m");

    assertThat(program.report("many").findings()).isEmpty();
  }

  @OnEveryJdk
  void theRecorderLoadsNoClassAtTheEndOfAStack(Jdk jdk) {
    Program program = new Program(jdk, folder, PoorStacks.class).agent().flags("-Xss256k");

    Outcome outcome = program.run("full");

    assertThat(outcome.out()).as(outcome.toString()).isEqualToIgnoringNewLines("done");
    assertThat(outcome.err()).doesNotContain("ASSERTION").doesNotContain("memwake:");
    assertThat(JsonReport.of(program.recordingFile()).findings()).isEmpty();
  }
}

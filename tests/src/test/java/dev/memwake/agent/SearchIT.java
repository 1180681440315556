package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.OnFfmJdks;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.harm.Searched;
import programs.verdicts.Behaviours;

class SearchIT {
  @TempDir Path folder;

  @OnEveryJdk
  void aHeapThatIsNearlyFullIsNotExhaustedAndNothingIsCalledClean(Jdk jdk) {
    JsonReport report =
        new Program(jdk, folder, Searched.class)
            .agent()
            .flags("-Xms96m", "-Xmx96m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError")
            .report("fullHeap");

    assertThat(report.table("runs", "ending")).containsExactly("exited");
    assertThat(report.status()).isIn(1, 3);
  }

  @OnEveryJdk
  void noOverrideOfAThreadsMethodsIsRun(Jdk jdk) {
    Program program = new Program(jdk, folder, Searched.class).agent();

    assertThat(program.run("overrides").out()).isEmpty();
    JsonReport.of(program.recordingFile()).assertClean();
  }

  @OnEveryJdk
  void aDumpIsJudgedWithoutJfrsLock(Jdk jdk) {
    assertThat(new Program(jdk, folder, Searched.class).agent().run("lock").out())
        .startsWith("judging with [")
        .doesNotContain("jdk.jfr");
    assertThat(JsonReport.of(folder.resolve("dump.jfr")).table("findings", "kind"))
        .containsExactly("leak");
  }

  @Test
  void whatIsKnownOfAClassGoesWhenItIsUnloaded() {
    Outcome outcome =
        new Program(Jdk.newest(), folder, Searched.class).agent("quarantine=0").run("generated");

    assertThat(Long.parseLong(outcome.out().strip()))
        .as(outcome.toString())
        .isLessThanOrEqualTo(400);
  }

  @Test
  void useOrTheUsersFileTellsCapacityFromALeak() throws IOException {
    Files.writeString(folder.resolve("holders"), "pool Behaviours.RESERVE\n");

    JsonReport report =
        new Program(Jdk.newest(), folder, Behaviours.class).agent("holders=holders").report();

    assertThat(report.table("live", "state", "site", "blocks"))
        .map(row -> row.replace(Behaviours.class.getName() + ".", ""))
        .contains("pool addWord 40", "pool addCodec 40", "pool addReserve 40", "leaked forget 40");
  }

  @OnEveryJdk
  void afterALateStartMemoryThatIsNotTrackedIsSearchedToo(Jdk jdk) {
    JsonReport report =
        new Program(jdk, folder, Behaviours.class).agent().withoutRecording().report("late");

    assertThat(report.findings())
        .containsExactly("leak unsafe " + Behaviours.class.getName() + ".losePage 10 1000");
  }

  @OnFfmJdks
  void aVirtualThreadMayHaveABlockInAVariable(Jdk jdk) {
    new Program(jdk, folder, "programs.memory.VirtualConsumers").agent().report().assertClean();
  }
}

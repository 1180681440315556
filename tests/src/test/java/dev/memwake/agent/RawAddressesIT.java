package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnFfmJdks;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** Segments made from an address, and addresses that are given to C. */
class RawAddressesIT {
  private static final String PROGRAM = "programs.crashes.RawSegments";

  @TempDir Path folder;

  @OnFfmJdks
  void eachBadUseIsFoundAtItsOwnLine(Jdk jdk) {
    JsonReport report =
        new Program(jdk, folder, PROGRAM)
            .agent()
            .flags("-XX:TieredStopAtLevel=4", "-Xbatch")
            .report();

    assertThat(CrashesIT.findings(report))
        .containsExactlyInAnyOrder(
            "use-after-free readWhenHot readWhenHot",
            "use-after-free stale writeThroughASlice",
            "use-after-free stale copyOut",
            "use-after-free stale fill",
            "overflow overreach overreach",
            "use-after-free stale readThroughEverything",
            "overflow readWithNoBoundWhenHot readWithNoBoundWhenHot",
            "use-after-free readTheBlockLastRead readTheBlockLastRead",
            "use-after-free readAfterFree readAfterFree",
            "use-after-free stale giveToC",
            "overflow letCOverflow letCOverflow");
    assertThat(report.table("findings", "occurrences")).containsOnly("1");
  }

  @OnFfmJdks
  void whatCAndTheJdkAllowIsNoFault(Jdk jdk) {
    Program program = new Program(jdk, folder, PROGRAM).agent();

    assertThat(program.run("correct").out().lines()).containsExactly("fifteen letters", "refused");
    JsonReport.of(program.recordingFile()).assertClean();
  }
}

package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.details;
import static dev.memwake.agent.handles.Libraries.findings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import programs.handles.ZlibBugs;
import programs.handles.ZlibClean;

class ZlibIT {
  @TempDir Path folder;

  @OnEveryJdk
  void findsEachCodecThatWasNotEndedOrWasUsedAfterwards(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, ZlibBugs.class).agent().report();

    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "leak zlib dropStream - 5 -",
            "leak zlib keepStream - 20 -",
            "leak zlib keepZipStream - 20 -",
            "leak zlib closeStreamButNotItsDeflater - 1 -",
            "leak zlib resetInsteadOfEnd - 1 -",
            "zombie-call zlib makeInflater useAfterEnd 1 -");
    assertThat(details(report, "dropStream", "cause")).containsExactly("cleaner");
    assertThat(details(report, "keepStream", "cause")).containsExactly("exit");
    assertThat(details(report, "makeInflater", "method")).containsExactly("inflate");
  }

  @OnEveryJdk
  void poolsThreadLocalsAndTheJdksOwnAreNoLeaks(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, ZlibClean.class).agent().report();

    report.assertClean();
    assertThat(report.live()).contains("pool zlib programs.handles.ZlibClean.fillPool 2 -");
  }
}

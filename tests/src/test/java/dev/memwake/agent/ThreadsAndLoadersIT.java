package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import programs.process.ThreadsAndLoaders;

class ThreadsAndLoadersIT {
  private static final String PROGRAM = ThreadsAndLoaders.class.getName() + ".";

  @TempDir Path folder;

  @OnEveryJdk
  void whatPilesUpIsGrowthWithAHolderAndTheRestIsNoFinding(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, ThreadsAndLoaders.class).agent().report();

    assertThat(report.findings())
        .containsExactlyInAnyOrder(
            "growth thread " + PROGRAM + "abandonExecutor 260 -",
            "growth thread " + PROGRAM + "abandonThread 260 -",
            "growth class-loader " + PROGRAM + "keepPlugin 260 -");
    assertThat(holders(report, "findings", "abandonExecutor"))
        .containsExactly(
            "its own java.util.concurrent.ThreadPoolExecutor, which was not shut down");
    assertThat(holders(report, "findings", "abandonThread"))
        .containsExactly("its own task, " + PROGRAM + "poll, which has not returned");
    assertThat(holders(report, "findings", "keepPlugin"))
        .containsExactly("static " + PROGRAM + "LISTENERS -> in a java.util.ArrayList");
    assertThat(holders(report, "live", "keepThread"))
        .containsExactly("static " + PROGRAM + "KEPT -> in a java.util.ArrayList");
    assertThat(holders(report, "live", "warmPool")).containsOnly("static " + PROGRAM + "WARMING");
    assertThat(report.live())
        .contains("pool thread " + PROGRAM + "warmPool 259 -")
        .allMatch(row -> !row.contains("joinThread"))
        .allMatch(row -> !row.contains("dropPlugin") || row.startsWith("garbage"))
        .allMatch(row -> !row.contains("lambda$main"));
  }

  private static List<String> holders(JsonReport report, String table, String method) {
    return report.rows(table).stream()
        .filter(row -> row.get("site").getAsString().equals(PROGRAM + method))
        .map(JsonReport::heldBy)
        .toList();
  }
}

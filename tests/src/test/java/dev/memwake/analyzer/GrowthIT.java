package dev.memwake.analyzer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import programs.recording.Trends;

/** Growth is told from its look-alikes on every collector. */
@Isolated
class GrowthIT {
  private static final String RAW = "unsafe programs.recording.Trends.neverFreed";
  private static final String CACHE =
      "growth direct-buffer programs.recording.Trends.unboundedCache";

  @OnEveryJdk
  void onlyWhatIsProvenToGrowIsAFinding(Jdk jdk, @TempDir Path root) throws IOException {
    List<Path> steady = List.of();
    for (int attempt = 0; attempt < 3 && steady.isEmpty(); attempt++) {
      steady = runOnEachCollector(jdk, Files.createDirectory(root.resolve("" + attempt)));
    }

    assertThat(steady).as("programs that kept their pace").isNotEmpty();
    steady.forEach(folder -> assertGrowthIsFound(folder, jdk));
  }

  /** Returns the folders of those that the machine did not hold up, and so grew steadily. */
  private static List<Path> runOnEachCollector(Jdk jdk, Path root) throws IOException {
    // The programs mostly sleep, so they run side by side.
    Map<Path, CompletableFuture<Outcome>> runs = new LinkedHashMap<>();
    for (String collector : List.of("G1", "Parallel", "Serial", "Z")) {
      Path folder = Files.createDirectory(root.resolve(collector));
      var program =
          new Program(jdk, folder, Trends.class)
              .agent()
              .withoutRecording()
              .flags("-XX:+Use" + collector + "GC", "-Xms256m", "-Xmx256m", "-Xmn12m");
      runs.put(
          folder, CompletableFuture.supplyAsync(program::run, task -> new Thread(task).start()));
    }
    runs.values().forEach(CompletableFuture::join);

    runs.forEach((folder, run) -> assertNoFalseAlarm(folder, run.join()));
    runs.values().removeIf(run -> stalled(run.join()));
    return List.copyOf(runs.keySet());
  }

  private static boolean stalled(Outcome outcome) {
    return outcome.out().contains("stalled");
  }

  private static void assertNoFalseAlarm(Path folder, Outcome outcome) {
    assertThat(outcome.status()).as(outcome.toString()).isZero();
    for (String dump : List.of("young.jfr", "whole.jfr")) {
      assertThat(findings(folder, dump)).as("%s", folder).isSubsetOf("growth " + RAW, CACHE);
    }
    assertThat(findings(folder, "exit.jfr")).as("%s", folder).isSubsetOf("leak " + RAW, CACHE);
  }

  private static void assertGrowthIsFound(Path folder, Jdk jdk) {
    // Whether the cache is proven this early depends on whether the collector has run a whole
    // cycle.
    assertThat(findings(folder, "young.jfr")).as("%s", folder).contains("growth " + RAW);
    assertThat(findings(folder, "whole.jfr")).as("%s", folder).contains("growth " + RAW, CACHE);
    assertThat(findings(folder, "exit.jfr")).as("%s", folder).contains("leak " + RAW, CACHE);
    JsonReport whole = Analyzer.json(folder.resolve("whole.jfr"));
    assertThat(whole.json().get("resident").isJsonObject())
        .isEqualTo(jdk.version() >= 21 || OS.LINUX.isCurrentOs());
    JsonObject growth = whole.rows("findings").get(0).getAsJsonObject("growth");
    assertThat(growth.get("bytesPerSecond").getAsDouble()).isCloseTo(40_000, withinPercentage(20));
  }

  private static List<String> findings(Path folder, String recording) {
    return Analyzer.json(folder.resolve(recording)).table("findings", "kind", "source", "site");
  }
}

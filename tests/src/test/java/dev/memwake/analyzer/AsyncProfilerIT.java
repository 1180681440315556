package dev.memwake.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Profiler;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.recording.MallocTraffic;
import programs.recording.NativeGrowth;

/** async-profiler's {@code nativemem} recordings give the totals that its own converter does. */
@EnabledOnOs({OS.LINUX, OS.MAC})
class AsyncProfilerIT {
  @TempDir Path folder;

  @OnEveryJdk
  void addressesThatThreadsReuseAreReplayedInTimeOrder(Jdk jdk) throws IOException {
    JsonReport report = record(jdk, MallocTraffic.class, "200000");

    assertTotalsEqualTheConverters(report);
    assertThat(report.table("live", "state", "source")).containsOnly("live malloc");
    assertThat(report.table("live", "site").get(0))
        .isEqualTo("programs.recording.MallocTraffic.allocate");
  }

  @Test
  void growthInJniCodeHasItsJavaSiteAndNativeFrames() throws IOException {
    JsonReport report = record(Jdk.newest(), NativeGrowth.class);

    assertThat(Chunks.of(folder.resolve("malloc.jfr"))).hasSizeGreaterThan(1);
    assertTotalsEqualTheConverters(report);
    assertThat(report.table("findings", "kind", "source", "site"))
        .containsExactly("growth malloc programs.recording.NativeGrowth.keepStream");
    assertThat(report.rows("findings").get(0).get("allocatedAt").toString())
        .containsSubsequence(
            "Java_java_util_zip_Deflater_init", "NativeGrowth.keepStream(NativeGrowth.java:");
    assertThat(report.rows("runs")).hasSize(1);
    assertThat(report.rows("gaps")).isEmpty();
  }

  private JsonReport record(Jdk jdk, Class<?> program, String... arguments) {
    Outcome outcome =
        new Program(jdk, folder, program).classPath(Profiler.JAR).withoutRecording().run(arguments);
    assertThat(outcome.status()).as(outcome.toString()).isZero();
    return Analyzer.json(folder.resolve("malloc.jfr"));
  }

  private void assertTotalsEqualTheConverters(JsonReport report) throws IOException {
    assertThat(total(report, "blocks")).isEqualTo(converted());
    assertThat(total(report, "bytes")).isEqualTo(converted("--total"));
  }

  private long converted(String... options) throws IOException {
    Path collapsed = folder.resolve("leaks.collapsed");
    Outcome.of(
        folder, Map.of(), Profiler.leakReport(folder.resolve("malloc.jfr"), collapsed, options));
    return Profiler.total(collapsed);
  }

  private static long total(JsonReport report, String field) {
    return report.table("live", field).stream().mapToLong(Long::parseLong).sum();
  }
}

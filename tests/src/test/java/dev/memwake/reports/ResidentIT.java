package dev.memwake.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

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
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.reports.Swelling;

/** A process that grows is explained, or is not called clean. */
@EnabledOnOs(OS.LINUX)
class ResidentIT {
  private static final long MIB = 1 << 20;

  @TempDir Path folder;

  /** The programs mostly sleep, so they run side by side. */
  @OnEveryJdk
  void onlyMemoryThatCLosesIsUnexplained(Jdk jdk) throws IOException {
    String library = compile().toString();
    CompletableFuture<Path> losing = record(jdk, "-XX:+UseSerialGC", "lose", library);
    CompletableFuture<Path> fragmenting = record(jdk, "-XX:+UseG1GC", "fragment", library);
    CompletableFuture<Path> mapping = record(jdk, "-XX:+UseSerialGC", "map", library);
    CompletableFuture<Path> warming =
        record(jdk, jdk.version() < 21 ? "-XX:+UseG1GC" : "-XX:+UseZGC", "warm");
    CompletableFuture.allOf(losing, fragmenting, mapping, warming).join();

    JsonReport lost = JsonReport.of(losing.join());
    assertThat(lost.status()).as(lost.json().get("resident").toString()).isEqualTo(3);
    assertThat(lost.table("gaps", "code")).containsExactly("untracked-growth");
    assertThat(lastSize(lost, "untracked")).isBetween(180 * MIB, 300 * MIB);
    assertThat(lastSize(lost, "tracked")).isBetween(15 * MIB, 24 * MIB);
    assertThat(Analyzer.run(losing.join()).out().replaceAll("\\s+", " "))
        .contains("What rose: untracked native memory by", "malloc=auto");

    JsonReport mapped = JsonReport.of(mapping.join());
    assertThat(mapped.status()).isEqualTo(3);
    assertThat(lastSize(mapped, "anonymous-mappings")).isBetween(180 * MIB, 260 * MIB);
    assertThat(mapped.table("gaps", "message")).anyMatch(gap -> gap.contains("outside malloc"));

    Outcome fragmented = Analyzer.run(fragmenting.join());
    assertThat(fragmented.status()).as(fragmented.out()).isZero();
    assertThat(fragmented.out().replaceAll("\\s+", " "))
        .contains("Fragmentation: malloc keeps", "MALLOC_ARENA_MAX");

    JsonReport warm = JsonReport.of(warming.join());
    warm.assertClean();
    assertThat(lastSize(warm, "heap")).isGreaterThan(180 * MIB);
    assertThat(lastSize(warm, "overhead")).isBetween(100 * MIB, 140 * MIB);
    assertThat(lastSize(warm, "thread-stacks")).isBetween(MIB / 10, 64 * MIB);
  }

  private Path compile() throws IOException {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/gcc")), "This test needs gcc.");
    Files.writeString(folder.resolve("swelling.c"), Swelling.C_SOURCE);
    Outcome gcc = Outcome.of(folder, "gcc", "-shared", "-fPIC", "-o", "swelling.so", "swelling.c");
    assertThat(gcc.status()).as(gcc.toString()).isZero();
    return folder.resolve("swelling.so");
  }

  private CompletableFuture<Path> record(Jdk jdk, String collector, String... arguments)
      throws IOException {
    // With its mallocs tracked, what C loses would be explained.
    String malloc = arguments[0].equals("lose") ? "off" : "auto";
    Program program =
        new Program(jdk, Files.createDirectory(folder.resolve(arguments[0])), Swelling.class)
            .withoutRecording()
            .agent("file=run.jfr", "quarantine=128m", "malloc=" + malloc)
            .flags(collector, "-Xmx512m", "-XX:TieredStopAtLevel=1");
    return CompletableFuture.supplyAsync(
        () -> TileRecordings.record(program, arguments), task -> new Thread(task).start());
  }

  private static long lastSize(JsonReport report, String part) {
    JsonObject last = report.json().getAsJsonObject("resident").getAsJsonObject("last");
    return last.getAsJsonObject("parts").get(part).getAsLong();
  }
}

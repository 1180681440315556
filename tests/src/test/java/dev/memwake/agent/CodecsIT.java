package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Artifacts;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Correct programs on Kafka's and Parquet's codecs, most of which are C behind JNI. */
@EnabledOnOs(OS.LINUX)
class CodecsIT {
  @TempDir Path folder;

  @OnEveryJdk
  void areCleanWithMallocTracked(Jdk jdk) {
    JsonReport report = program(jdk).agent("malloc=on").report();
    report.assertClean();
    assertThat(report.table("live", "state")).doesNotContain("possibly-leaked");
    assertThat(report.rows("gaps")).isEmpty();
  }

  @Test
  void areCleanWithout() {
    program(Jdk.newest()).agent().report().assertClean();
  }

  private Program program(Jdk jdk) {
    return Artifacts.of(
            "org.apache.kafka:kafka-clients:3.9.1",
            "org.apache.parquet:parquet-hadoop:1.15.2",
            "org.apache.hadoop:hadoop-client-api:3.4.1",
            "org.apache.hadoop:hadoop-client-runtime:3.4.1")
        .program(jdk, folder, "codecs.Codecs");
  }
}

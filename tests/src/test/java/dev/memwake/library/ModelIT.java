package dev.memwake.library;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import programs.library.RandomOperations;

class ModelIT {
  @TempDir Path folder;

  /** The quarantine is small, so that addresses are reused all the time. */
  @OnEveryJdk
  void theAnalyzersListEqualsTheModels(Jdk jdk) {
    Program program =
        new Program(jdk, folder, RandomOperations.class).flags("-Dmemwake.quarantine=64k");
    Outcome outcome = program.run(String.valueOf(jdk.version()));
    List<String> model = outcome.out().lines().toList();
    JsonReport report = JsonReport.of(program.recordingFile(), "--blocks");

    assertThat(model).as(outcome.err()).hasSizeGreaterThan(100);
    assertThat(report.rows("blocks").stream().map(ModelIT::asInModel))
        .containsExactlyInAnyOrderElementsOf(model);
    assertThat(sum(report.table("findings", "blocks"))).isEqualTo(model.size());
    assertThat(sum(report.table("live", "bytes")))
        .isEqualTo(sum(model.stream().map(line -> line.split(" ")[2]).toList()));
    assertThat(report.rows("gaps")).isEmpty();
  }

  private static String asInModel(JsonObject block) {
    String site = block.get("site").getAsString();
    return site.substring(site.lastIndexOf('.') + 1)
        + " "
        + Long.decode(block.get("address").getAsString())
        + " "
        + block.get("size");
  }

  private static long sum(List<String> numbers) {
    return numbers.stream().mapToLong(Long::parseLong).sum();
  }
}

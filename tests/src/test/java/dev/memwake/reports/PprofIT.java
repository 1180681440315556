package dev.memwake.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import dev.memwake.testing.Analyzer;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads the profile with Go's pprof. */
class PprofIT {
  @TempDir Path folder;

  @Test
  void pprofShowsTheSameFiguresAsTheReport() {
    assumeTrue(
        Outcome.of(folder, "sh", "-c", "command -v go").status() == 0, "Go is not installed");
    Path recording = Product.ROOT.resolve("tests/src/test/resources/formats/1.jfr");
    Path profile = folder.resolve("heap.pb.gz");
    JsonReport report = JsonReport.of(recording);
    JsonObject allocated = report.rows("runs").get(0).getAsJsonObject("allocated");

    assertThat(Analyzer.run("-o", profile, recording).status()).isEqualTo(report.status());

    assertThat(pprof(profile, "-top", "-unit=B"))
        .contains("Type: inuse_space", "of " + live(report, "bytes", "") + "B total");
    assertThat(pprof(profile, "-top", "-inuse_objects", "-tagfocus=state=^leaked$"))
        .contains("accounting for " + live(report, "blocks", "leaked") + ",");
    assertThat(pprof(profile, "-top", "-alloc_space", "-unit=B"))
        .contains("of " + allocated.get("bytes") + "B total");
    assertThat(pprof(profile, "-top", "-alloc_objects"))
        .contains("of " + allocated.get("blocks") + " total");
    JsonObject row = report.rows("live").get(0);
    assertThat(pprof(profile, "-traces", "-lines"))
        .contains(row.get("reason").getAsString())
        .containsPattern("source: +" + row.get("source").getAsString())
        .containsPattern(Pattern.quote(row.get("site").getAsString()) + " \\w+\\.java:\\d+");
  }

  private static long live(JsonReport report, String field, String state) {
    return report.rows("live").stream()
        .filter(row -> row.get("state").getAsString().startsWith(state))
        .filter(row -> !row.get(field).isJsonNull())
        .mapToLong(row -> row.get(field).getAsLong())
        .sum();
  }

  private String pprof(Path profile, String... options) {
    List<Object> command = new ArrayList<>(List.of("go", "tool", "pprof", "-nodefraction=0"));
    command.addAll(List.of(options));
    command.add(profile);
    Outcome outcome = Outcome.of(folder, Map.of("XDG_CONFIG_HOME", folder.toString()), command);
    assertThat(outcome.err()).isEmpty();
    return outcome.out();
  }
}

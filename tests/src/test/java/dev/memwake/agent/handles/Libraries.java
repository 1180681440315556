package dev.memwake.agent.handles;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Product;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The real libraries that the build copies for these tests. */
final class Libraries {
  private Libraries() {}

  static Path[] jars(String... names) {
    Path folder = Product.ROOT.resolve("tests/target/libraries/handles");
    return Arrays.stream(names)
        .map(name -> assertThat(folder.resolve(name + ".jar")).exists().actual())
        .toArray(Path[]::new);
  }

  /** Each finding as {@code kind source site detectedSite blocks bytes}, with methods alone. */
  static List<String> findings(JsonReport report) {
    return report
        .table("findings", "kind", "source", "site", "detectedSite", "blocks", "bytes")
        .stream()
        .map(row -> row.replaceAll("(programs\\.)?handles\\.\\w+\\.", ""))
        .toList();
  }

  /** A field of the variants of the findings whose site is this method. */
  static List<String> details(JsonReport report, String method, String field) {
    return report.rows("findings").stream()
        .filter(finding -> finding.get("site").getAsString().endsWith("." + method))
        .flatMap(finding -> finding.getAsJsonArray("variants").asList().stream())
        .map(variant -> variant.getAsJsonObject().get(field))
        .map(value -> value.isJsonPrimitive() ? value.getAsString() : value.toString())
        .toList();
  }
}

package dev.memwake.attach;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Await;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnFfmJdks;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.attach.BusyArena;
import programs.attach.Warehouse;

@EnabledOnOs(OS.LINUX)
class EarlierBlocksIT {
  private static final List<String> LIBRARIES =
      Stream.of(
              "arrow-memory-core-19.0.0",
              "arrow-memory-unsafe-19.0.0",
              "slf4j-api-2.0.17",
              "jna-5.19.1")
          .map(name -> "handles/" + name + ".jar")
          .toList();

  @TempDir Path folder;

  @Test
  void eachKindIsFoundExactlyByItsHolderAndASecondAttachCanAddMalloc() throws IOException {
    Jdk jdk = Jdk.newest();
    String opens = "--add-opens=java.base/java.nio=ALL-UNNAMED";
    try (var warehouse =
        new Running(folder, Running.java(jdk, Warehouse.class, LIBRARIES, opens))) {
      Path saved = folder.resolve("saved.jfr");
      JsonReport first = Analyzer.json("--pid", warehouse.pid(), "--duration=1ms", "--save", saved);

      assertStock(first, jdk);
      assertThat(heldBy(first, "Warehouse.CODECS")).containsExactly("zlib 3 -");
      assertThat(first.findings()).isEmpty();
      assertThat(first.table("gaps", "code")).containsOnly("before-attach", "source-off:jna");
      assertThat(first.status()).isEqualTo(3);
      assertThat(JsonReport.of(saved).live()).isEqualTo(first.live());
      assertThat(warehouse.chunks()).isEmpty();

      warehouse.process.getOutputStream().write("close\n".getBytes(StandardCharsets.US_ASCII));
      warehouse.process.getOutputStream().flush();
      warehouse.awaitOutput("closed");
      JsonReport second =
          Analyzer.json("--pid", warehouse.pid(), "--duration=1s", "--agent=malloc=on");

      assertStock(second, jdk);
      assertThat(heldBy(second, "Warehouse.CODECS")).isEmpty();
      assertThat(second.table("live", "source", "site"))
          .contains("malloc programs.attach.Warehouse.leakInC");
      Await.until("the agent's threads to end", () -> !warehouse.isAttached());
      warehouse.finish();
    }
  }

  @OnFfmJdks
  void anArenaThatIsInUseKeepsItsEarlierBlocks(Jdk jdk) throws IOException {
    try (var program = new Running(folder, Running.java(jdk, BusyArena.class, List.of()))) {
      JsonReport report =
          Analyzer.json("--pid", program.pid(), "--duration=1ms", "--agent=sample=0");

      assertThat(heldBy(report, "BusyArena.arena"))
          .singleElement()
          .satisfies(
              row ->
                  assertThat(Long.parseLong(row.split(" ")[2]))
                      .isGreaterThanOrEqualTo(BusyArena.LARGE));
    }
  }

  /** The rows from before the attach that a field leads to, but for pools' capacity. */
  static List<String> heldBy(JsonReport report, String field) {
    List<JsonObject> rows = report.rows("live");
    List<String> table = report.table("live", "source", "blocks", "bytes");
    return IntStream.range(0, rows.size())
        .filter(row -> JsonReport.heldBy(rows.get(row)).contains(field))
        .filter(row -> rows.get(row).get("site").getAsString().equals("before the attach"))
        .filter(row -> !rows.get(row).get("state").getAsString().equals("pool"))
        .mapToObj(table::get)
        .toList();
  }

  private static void assertStock(JsonReport report, Jdk jdk) {
    assertThat(heldBy(report, "Warehouse.BUFFERS")).containsExactly("direct-buffer 4 4004");
    assertThat(heldBy(report, "Warehouse.MAPPINGS")).containsExactly("mapping 4 20000");
    assertThat(heldBy(report, "Warehouse.COLUMNS")).containsExactly("arrow 3 6144");
    assertThat(heldBy(report, "Warehouse.STRUCTS")).containsExactly("jna 3 900");
    assertThat(heldBy(report, "Warehouse.SEGMENTS"))
        .isEqualTo(jdk.version() >= 22 ? List.of("arena 3 2331") : List.of());
  }
}

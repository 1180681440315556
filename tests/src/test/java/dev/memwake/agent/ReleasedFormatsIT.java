package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Product;
import org.junit.jupiter.api.Test;

/**
 * A recording in a released format opens, whole, in every later analyzer. Each file is of a test
 * program under memwake.jfc, and must never be made again.
 */
class ReleasedFormatsIT {
  @Test
  void format1() {
    JsonReport report = JsonReport.of(Product.TEST_CLASSES.resolve("formats/1.jfr"), "--blocks");

    assertThat(report.rows("gaps")).isEmpty();
    assertThat(report.findings())
        .hasSize(16)
        .contains(
            "leak unsafe programs.memory.UnsafeBugs.leak 2 200",
            "overflow unsafe programs.memory.UnsafeBugs.overflowInAHotLoop 1 13",
            "double-free unsafe programs.memory.UnsafeBugs.doubleFree 1 22");
    assertThat(report.table("blocks", "state", "size"))
        .containsExactlyInAnyOrder("leaked 100", "leaked 100", "leaked 101", "live 23");
  }

  @Test
  void format2() {
    JsonReport report = JsonReport.of(Product.TEST_CLASSES.resolve("formats/2.jfr"));

    assertThat(report.rows("gaps")).isEmpty();
    assertThat(report.findings())
        .hasSize(5)
        .contains(
            "leak unsafe programs.verdicts.Holders.lose 10 165",
            "leak unsafe programs.verdicts.Holders.park 5 10");
    assertThat(report.rows("findings"))
        .map(JsonReport::heldBy)
        .contains("", "static programs.verdicts.Holders.offHeapList");
    assertThat(report.table("live", "reason"))
        .isNotEmpty()
        .allMatch(reason -> reason.endsWith("."));
    assertThat(report.json().get("resident").isJsonObject()).isTrue();
  }

  @Test
  void format3() {
    JsonReport report = JsonReport.of(Product.TEST_CLASSES.resolve("formats/3.jfr.gz"), "--blocks");

    assertThat(report.rows("gaps")).isEmpty();
    assertThat(report.findings())
        .containsExactly("leak unsafe programs.memory.HotLibrary.guilty 40 3840");
    assertThat(report.rows("blocks")).hasSize(41);
    assertThat(report.rows("runs").get(0).getAsJsonObject("allocated").get("blocks").getAsLong())
        .isEqualTo(420_161);
    assertThat(report.json().getAsJsonObject("peak").get("bytes").getAsLong()).isEqualTo(3937);
  }
}

package dev.memwake.junit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.memwake.testing.Artifacts;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the agent learns from test frameworks with no extension. */
class OtherFrameworksIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"5.10.0, 1.10.0, 6.14.3, false", "6.1.3, 6.1.3, 7.11.0, true"})
  void eachFindingNamesItsTestAndAnAssertedRefusalIsNone(
      String jupiter, String platform, String testNg, boolean newestJdk) {
    Program program =
        Artifacts.of(
                "org.junit.jupiter:junit-jupiter-engine:" + jupiter,
                "org.junit.vintage:junit-vintage-engine:" + jupiter,
                "org.junit.platform:junit-platform-launcher:" + platform,
                "org.testng:testng:" + testNg,
                "org.assertj:assertj-core:3.27.3")
            .program(newestJdk ? Jdk.newest() : Jdk.oldest(), folder, "runners.EachFramework")
            .agent();

    Outcome outcome = program.run();

    assertThat(outcome.out()).as(outcome.toString()).contains("passed: 203 4 true");
    assertThat(JsonReport.of(program.recordingFile()).rows("findings"))
        .map(OtherFrameworksIT::siteAndTest)
        .containsExactlyInAnyOrder(
            "leak Jupiter.work in Jupiter.leaksOnAnotherThread",
            "leak Vintage.leaks in Vintage.leaks",
            "leak Four.setUp in Four",
            "leak Four.leaks in Four.leaks",
            "zombie-call Four.swallows in Four.swallows",
            "leak Ng.leaks in Ng.leaks",
            "leak afterAllTests in null");
  }

  private static String siteAndTest(JsonObject finding) {
    JsonObject variant = finding.getAsJsonArray("variants").get(0).getAsJsonObject();
    return (finding.get("kind") + " " + finding.get("site") + " in " + variant.get("test"))
        .replaceAll("\"|runners\\.EachFramework.", "");
  }
}

package dev.memwake.netty;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import programs.netty.Lives;

class BufferLivesIT {
  private static final String PARANOID = "leakDetection.level=paranoid";
  private static final String NO_UNSAFE = "noUnsafe=true";

  @TempDir Path folder;

  record Setup(Netty netty, Jdk jdk, List<String> properties) {
    Program program(Path folder) {
      return netty
          .program(jdk, folder, Lives.class)
          .flags(properties.stream().map(netty::property).toArray(String[]::new));
    }
  }

  /**
   * Each release meets each JDK and setting, though not in every combination. To try other releases
   * in all, put their jars in {@code target/libraries/NAME} and pass {@code -Dnetty=NAME,NAME}.
   */
  static List<Setup> setups() {
    Jdk oldest = Jdk.installed().get(0);
    Jdk newest = Jdk.newest();
    String others = System.getProperty("netty");
    if (others == null) {
      return List.of(
          new Setup(Netty.V41, oldest, List.of()),
          new Setup(Netty.V41, newest, List.of(PARANOID, NO_UNSAFE)),
          new Setup(Netty.V42, oldest, List.of(PARANOID)),
          new Setup(Netty.V42, newest, List.of(NO_UNSAFE)),
          new Setup(Netty.GRPC, oldest, List.of(PARANOID, NO_UNSAFE)),
          new Setup(Netty.GRPC, newest, List.of()));
    }
    List<Setup> setups = new ArrayList<>();
    for (String name : others.split(",")) {
      setups.add(new Setup(new Netty(name), oldest, List.of()));
      setups.add(new Setup(new Netty(name), newest, List.of(PARANOID, NO_UNSAFE)));
    }
    return setups;
  }

  @ParameterizedTest
  @MethodSource("setups")
  void eachBugIsOneFindingWithAnExactCount(Setup setup) {
    Program program = setup.program(folder).agent();
    Outcome outcome = program.run("buggy");
    assertThat(outcome.status()).as(outcome.toString()).isZero();
    String[] printed = outcome.out().split(" ");
    int kinds = Integer.parseInt(printed[1]);
    JsonReport report = JsonReport.of(program.recordingFile());

    List<String> expected =
        new ArrayList<>(
            List.of(
                row("leak", "drop", 3 * kinds, 100),
                row("leak", "keepRetained", kinds, 200),
                row("leak", "leakSlices", kinds, 300),
                row("leak", "leakComposite", 2 * kinds, 50),
                row("leak", "leakGrown", kinds, 4096),
                row("zombie-call", "callAfterRelease", kinds, 400),
                row("zombie-call", "callReleasedSlice", kinds, 410),
                row("zombie-call", "retainAfterRelease", kinds, 420),
                row("use-after-free", "writeThroughStaleView", kinds, 500),
                row("double-free", "releaseTwice", kinds, 600),
                row("double-free", "releaseSliceTwice", kinds, 610),
                "double-free netty releaseCompositeTwice " + kinds + " -",
                row("double-free", "withoutMemoryOfTheirOwn", 1, 3)));
    if (Boolean.parseBoolean(printed[0])) {
      expected.add("leak unsafe takeOwnMemory 1 700");
    }
    assertThat(report.findings())
        .map(finding -> finding.replaceFirst("\\S+\\.Lives\\.", ""))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(report.rows("gaps")).isEmpty();
    assertThat(finding(report, "callAfterRelease").get("method").getAsString()).isEqualTo("setInt");
    assertThat(finding(report, "writeThroughStaleView").get("offset").getAsInt()).isEqualTo(8);
    assertThat(history(report, "keepRetained"))
        .containsExactly(
            "retain to 2 by \"loop\" at awaitAck",
            "touch \"sent\" by \"loop\" at keepRetained",
            "release to 1 by \"loop\" at keepRetained");
    assertThat(history(report, "leakComposite"))
        .containsExactly(
            "retain of a composite to 2 by \"loop\" at awaitAck",
            "release of a composite to 1 by \"loop\" at leakComposite");
  }

  @ParameterizedTest
  @MethodSource("setups")
  void theCleanTwinHasNoFindingAndComputesTheSame(Setup setup) {
    Program program = setup.program(folder).agent();
    Outcome tracked = program.run("fixed");
    Outcome plain = setup.program(folder).withoutRecording().run("fixed");

    assertThat(tracked.status()).as(tracked.toString()).isZero();
    assertThat(tracked).isEqualTo(plain);
    JsonReport report = JsonReport.of(program.recordingFile());
    report.assertClean();
    assertThat(report.table("live", "state")).contains("pool", "permanent");
  }

  private static String row(String kind, String method, int blocks, int size) {
    return kind + " netty " + method + " " + blocks + " " + blocks * size;
  }

  private static JsonObject finding(JsonReport report, String method) {
    return report.rows("findings").stream()
        .filter(row -> row.get("site").getAsString().endsWith("." + method))
        .findFirst()
        .orElseThrow();
  }

  private static List<String> history(JsonReport report, String method) {
    return finding(report, method).getAsJsonArray("history").asList().stream()
        .map(JsonElement::getAsString)
        .map(step -> step.replaceFirst("\\S+\\.Lives\\.(\\w+)\\(Lives.java:\\d+\\)", "$1"))
        .toList();
  }
}

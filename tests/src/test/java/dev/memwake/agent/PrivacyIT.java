package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.harm.Strain;

/** By default neither a recording nor a report has the program's environment or its bytes. */
class PrivacyIT {
  private static final String SECRET = "hunter2";
  private static final String SECRET_IN_HEX = "68756e74657232";

  @TempDir Path folder;

  @OnEveryJdk
  void theAgentsOwnRecordingHasNoSecret(Jdk jdk) throws IOException {
    Path recording = record(jdk, "file=own-%p.jfr");

    assertThat(new String(Files.readAllBytes(recording), StandardCharsets.ISO_8859_1))
        .doesNotContain(SECRET, "657232", "PASSWORD", "db.password");
    JsonReport report = JsonReport.of(recording);
    assertThat(report.table("findings", "kind", "site"))
        .containsExactly("overflow programs.harm.Strain.overflowWithASecret");
    assertThat(hexOf(report)).isEqualTo("??????00" + "ef".repeat(12));
  }

  @Test
  void contentsShowsTheBytes() throws IOException {
    Path recording = record(Jdk.newest(), "file=own.jfr", "contents=on");

    assertThat(hexOf(JsonReport.of(recording))).contains(SECRET_IN_HEX);
  }

  private Path record(Jdk jdk, String... options) throws IOException {
    Program program =
        new Program(jdk, folder, Strain.class)
            .withoutRecording()
            .agent(options)
            .flags("-Ddb.password=" + SECRET);
    Outcome outcome = Outcome.of(folder, Map.of("PASSWORD", SECRET), program.command("secret"));
    assertThat(outcome.status()).as(outcome.toString()).isZero();
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().matches("own(-\\d+)?\\.jfr"))
          .findAny()
          .orElseThrow();
    }
  }

  private static String hexOf(JsonReport report) {
    return report.rows("findings").get(0).getAsJsonObject("memory").get("hex").getAsString();
  }
}

package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.memory.Endings;

class OptionsIT {
  private static final String OVERFLOW = "overflow unsafe programs.memory.Endings.overflow 1 4";

  @TempDir Path folder;

  @Test
  void aMistypedOptionStopsTheStart() {
    Outcome outcome = program("quarantene=1m").run("overflow");

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).hasLineCount(1).contains("'quarantene=1m'", "quarantine=SIZE");
  }

  @Test
  void throwRaisesTheErrorAtTheFaultyLine() {
    Program program = program("onError=throw");

    assertThat(program.run("overflow").out())
        .startsWith("caught overflow: 1 byte written 0 bytes past the end of a 4-byte block");
    assertThat(JsonReport.of(program.recordingFile()).findings()).containsExactly(OVERFLOW);
  }

  @Test
  void abortWritesTheRecordingAndHalts() {
    Program program = program("onError=abort");
    Outcome outcome = program.run("overflow");

    assertThat(outcome.status()).isEqualTo(134);
    assertThat(outcome.out()).isEmpty();
    JsonReport report = JsonReport.of(program.recordingFile());
    assertThat(report.findings()).containsExactly(OVERFLOW);
    assertThat(report.rows("gaps")).isEmpty();
  }

  @Test
  void aFullLedgerIsAGap() {
    JsonReport report = program("blocks=1000").report("many");

    assertThat(report.findings()).isEmpty();
    assertThat(report.status()).isEqualTo(3);
    assertThat(report.json().get("gaps").toString()).contains("The ledger was full with 10");
  }

  /** The leak gives some 800 samples, so 20% is more than five standard errors. */
  @Test
  void samplingRanksALargeLeakFirstAndEstimatesIt() {
    JsonObject first = program("sample=128k").report("sampled").rows("findings").get(0);

    assertThat(first.get("site").getAsString()).isEqualTo("programs.memory.Endings.bigLeak");
    assertThat(first.get("bytes").getAsLong()).isCloseTo(100L << 20, withinPercentage(20));
    assertThat(first.get("estimated").getAsBoolean()).isTrue();
  }

  private Program program(String option) {
    return new Program(Jdk.newest(), folder, Endings.class).agent(option);
  }
}

package dev.memwake.analyzer.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.memwake.analyzer.model.Refusal;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordOptionsTest {
  @ParameterizedTest
  @CsvSource({"30s, PT30S", "30, PT30S", "1.5m, PT1M30S", "250ms, PT0.25S", "2h, PT2H"})
  void aDurationHasAUnitOrIsInSeconds(String text, Duration meant) {
    assertThat(RecordOptions.parse("--duration", text)).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0s", "-5s", "soon", "5 s", "99999999999h"})
  void anythingElseIsRefused(String text) {
    assertThatThrownBy(() -> RecordOptions.parse("--duration", text))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("such as 30s");
  }
}

package dev.memwake.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @Test
  void defaultsTrackEveryBlock() {
    Settings settings = Settings.parse("");

    assertThat(settings.sample()).isZero();
    assertThat(settings.quarantine()).isEqualTo(64 << 20);
    assertThat(settings.guard()).isEqualTo(16);
    assertThat(settings.zombies()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"524288", "512k", "512K", "512kb", "512KiB", " 512 k "})
  void sizesReadAsPeopleTypeThem(String size) {
    assertThat(Settings.parse("sample=" + size).sample()).isEqualTo(512 * 1024);
  }

  @Test
  void spacesAndATrailingCommaAreHarmless() {
    Settings settings = Settings.parse("onError=Abort, zombies=a.B:c.*,");

    assertThat(settings.onError()).isEqualTo(OnError.ABORT);
    assertThat(settings.zombies()).containsExactly("a.B", "c.*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "smaple=1k",
        "sample",
        "sample=",
        "sample=-1",
        "sample=1.5m",
        "guard=8",
        "quarantine=999999999999g",
        "onError=ignore"
      })
  void aMistakeIsRefusedWithTheValidOptions(String options) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.parse(options))
        .withMessageContainingAll(options.split("=")[0], "onError=record|throw|abort");
  }
}

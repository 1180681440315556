package dev.memwake.analyzer.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScreenTest {
  @Test
  void eachFrameGoesUpOverTheLastAndTheEndErasesIt() throws IOException {
    StringWriter out = new StringWriter();
    try (Screen screen = new Screen(out)) {
      screen.draw(List.of("one", "two"));
      screen.draw(List.of("three"));
    }

    assertThat(out.toString().replaceAll("\033\\[(\\?7[lh]|K)|\r", "").replace("\033", "^"))
        .isEqualTo("one\ntwo\n^[J^[2Athree\n^[J^[1A^[J");
  }
}

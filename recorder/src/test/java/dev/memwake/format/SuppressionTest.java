package dev.memwake.format;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuppressionTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFleak:a.B\r\ngrowth:^c$\r\n",
        "leak:a.B\t# why\rgrowth:^c$",
        "\n  # Known\n\t LEAK : a.B \n\n\u00A0Growth:\u00A0^c$\u00A0\n"
      })
  void aFileAsPeopleSaveItReadsLikeACleanOne(String text) throws IOException {
    assertThat(read(text))
        .map(line -> line.kind() + " " + line.pattern())
        .containsExactly("LEAK a.B", "GROWTH ^c$");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.B",
        "leak:",
        "leak: ",
        ":a.B",
        "race:a.B",
        "leak",
        "leak: # why",
        "leak:a.B.run(B.java:7)",
        "leak:B.java:7",
        "leak:'a.B'"
      })
  void aBadLineIsNamed(String line) {
    assertThatThrownBy(() -> read("# Known\r\n\r\n" + line))
        .hasMessageContaining("known.txt, line 3:");
  }

  @Test
  void aFileThatCannotBeReadIsRefusedWithTheCause() throws IOException {
    Path file = folder.resolve("known.txt");
    assertThatThrownBy(() -> Suppression.readAll(file)).hasMessageContaining("does not exist");
    Files.writeString(file, "leak:a.B", UTF_16);
    assertThatThrownBy(() -> Suppression.readAll(file)).hasMessageContaining("as UTF-8");
    assertThatThrownBy(() -> read("#".repeat(1 << 21))).hasMessageContaining("over 1 MiB");
  }

  @ParameterizedTest
  @CsvSource({"^a.B$C.run$, true", "^B.java$, true", "B$C, true", "java:*7*, false", "^B$C, false"})
  void aLineMatchesTheMethodOrTheFileOfAFrame(String pattern, boolean matches) throws IOException {
    assertThat(read("leak:" + pattern).get(0).matches("a.B$C.run(B.java:7)")).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(strings = {"static a.B.CACHE", "static a.B.CACHE[]", "a.B.CACHE"})
  void aLineMatchesAStepOfAHolder(String step) throws IOException {
    assertThat(read("leak:^a.B.CACHE$").get(0).matches(step)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"operator new(unsigned long)", "^operator new(void (*)(int)) const$"})
  void aCppFunctionMayHaveItsParameters(String pattern) throws IOException {
    Suppression line = read("leak:" + pattern).get(0);

    assertThat(line.matches("operator new(libstdc++.so.6)")).isTrue();
    assertThat(line.matches("malloc(libc.so.6)")).isFalse();
  }

  private List<Suppression> read(String text) throws IOException {
    return Suppression.readAll(Files.writeString(folder.resolve("known.txt"), text));
  }
}

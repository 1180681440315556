package dev.memwake.junit;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuppressionsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFleak:a.B\r\ngrowth:^c$\r\n",
        "leak:a.B\t# why\rgrowth:^c$",
        "\n  # Known\n\t LEAK : a.B \n\n\u00A0Growth:\u00A0^c$\u00A0\n"
      })
  void aFileAsPeopleSaveItReadsLikeACleanOne(String text) throws IOException {
    assertThat(read(text).lines()).hasSize(2).isEqualTo(read("leak:a.B\ngrowth:^c$\n").lines());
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
    assertThatThrownBy(() -> read("# Known\r\n\r\n" + line)).hasMessageContaining("known.txt:3:");
  }

  @Test
  void aFileThatCannotBeReadIsRefusedWithTheCause() throws IOException {
    Path file = folder.resolve("known.txt");
    assertThatThrownBy(() -> Suppressions.read(file)).hasMessageContaining("no suppression file");
    Files.writeString(file, "leak:a.B", UTF_16);
    assertThatThrownBy(() -> Suppressions.read(file)).hasMessageContaining("as UTF-8");
    assertThatThrownBy(() -> read("#".repeat(1 << 21))).hasMessageContaining("over 1 MiB");
  }

  @ParameterizedTest
  @CsvSource({"^a.B$C.run$, true", "^B.java$, true", "B$C, true", "B.java:7, false", "^B$C, false"})
  void aLineMatchesTheMethodOrTheFileOfAFrame(String pattern, boolean matches) {
    StackTraceElement frame = new StackTraceElement("a.B$C", "run", "B.java", 7);
    assertThat(new Suppressions.Line("leak", NamePattern.of(pattern)).matches(frame))
        .isEqualTo(matches);
  }

  @Property(seed = "6")
  void aPatternMatchesAsItsRegularExpressionDoes(
      @ForAll boolean atStart,
      @ForAll @Chars({'a', 'b', '*'}) @StringLength(max = 5) String body,
      @ForAll boolean atEnd,
      @ForAll @Chars({'a', 'b'}) @StringLength(max = 6) String name) {
    String pattern = (atStart ? "^" : "") + body + (atEnd ? "$" : "");
    assertThat(NamePattern.of(pattern).matches(name))
        .isEqualTo(Pattern.compile(pattern.replace("*", ".*")).matcher(name).find());
  }

  private Suppressions read(String text) throws IOException {
    return Suppressions.read(Files.writeString(folder.resolve("known.txt"), text));
  }
}

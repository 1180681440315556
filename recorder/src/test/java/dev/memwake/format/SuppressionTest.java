package dev.memwake.format;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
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
    assertThat(read(text).lines())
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
        "leak:'a.B'",
        "leak:site=",
        "leak:site=a.B.run site=a.C.run",
        "leak:from=a.B",
        "leak:site=^a.B.run$",
        "leak:site=a.B.run via=a.C.run(C.java:7)"
      })
  void aBadLineIsNamed(String line) {
    assertThatThrownBy(() -> read("# Known\r\n\r\n" + line))
        .hasMessageContaining("known.txt, line 3:");
  }

  @Test
  void aFileThatCannotBeReadIsRefusedWithTheCause() throws IOException {
    Path file = folder.resolve("known.txt");
    assertThatThrownBy(() -> SuppressionList.read(List.of(file)))
        .hasMessageContaining("does not exist");
    Files.writeString(file, "leak:a.B", UTF_16);
    assertThatThrownBy(() -> SuppressionList.read(List.of(file))).hasMessageContaining("as UTF-8");
    assertThatThrownBy(() -> read("#".repeat(1 << 21))).hasMessageContaining("over 1 MiB");
  }

  @ParameterizedTest
  @CsvSource({"^a.B$C.run$, true", "^B.java$, true", "B$C, true", "java:*7*, false", "^B$C, false"})
  void aLineMatchesTheMethodOrTheFileOfAFrame(String pattern, boolean matches) throws IOException {
    assertThat(hides("leak:" + pattern, "a.B$C.run(B.java:7)")).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(strings = {"static a.B.CACHE", "static a.B.CACHE[]", "a.B.CACHE"})
  void aLineMatchesAStepOfAHolder(String step) throws IOException {
    assertThat(hides("leak:^a.B.CACHE$", step)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"operator new(unsigned long)", "^operator new(void (*)(int)) const$"})
  void aCppFunctionMayHaveItsParameters(String pattern) throws IOException {
    String line = "leak:" + pattern;

    assertThat(hides(line, "operator new(libstdc++.so.6)")).isTrue();
    assertThat(hides(line, "malloc(libc.so.6)")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "site=a.Codec.open, true",
    "site=a.*.open  source=zlib via=a.Reader.read via=a.Test.lambda$reads, true",
    "via=a.Reader.read, true",
    "site=a.Codec, false",
    "site=a.Reader.read, false",
    "site=a.Codec.open source=netty, false",
    "site=a.Codec.open via=a.Reader.read via=a.Test.writes, false"
  })
  void everyTermMustFitAWholeName(String terms, boolean hides) throws IOException {
    Stream<String> callers =
        Stream.of("a.Reader.read(R.java:2)", "a.Test.lambda$reads$7(T.java:3)");

    assertThat(
            read("leak:" + terms)
                .firstMatch(Kind.LEAK, "zlib", "a.Codec.open", callers)
                .isPresent())
        .isEqualTo(hides);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.B.<init>",
        "a.B$.apply$",
        "a.B.lambda$run$12",
        "a.BTest.reads a file #3 (n=2)",
        "a.BTest.'x' via=y:3",
        "a.B.tab\tand\nline\u001b",
        "a.Größe.読む",
        "^ ",
        "before the attach"
      })
  void aWrittenLineHidesItsOwnFindingWhateverTheName(String method) throws IOException {
    String line = Suppression.lineFor(Kind.LEAK, "zlib", method, List.of(method));
    SuppressionList list = read(line);

    assertThat(line).doesNotContainPattern("\\p{Cc}");
    assertThat(list.firstMatch(Kind.LEAK, "zlib", method, Stream.of(method + "(B.kt:1)")))
        .isPresent();
    assertThat(list.firstMatch(Kind.LEAK, "netty", method, Stream.of(method + "(B.kt:1)")))
        .isEmpty();
  }

  private boolean hides(String line, String frame) throws IOException {
    return read(line).firstMatch(Kind.LEAK, "zlib", "z", Stream.of(frame)).isPresent();
  }

  private SuppressionList read(String text) throws IOException {
    return SuppressionList.read(List.of(Files.writeString(folder.resolve("known.txt"), text)));
  }
}

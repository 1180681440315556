package dev.memwake.agent.source.described;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.memwake.agent.weave.Target;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandlesFileTest {
  @TempDir Path folder;

  @Test
  void theShippedFileIsOneThatAUserCouldHaveWritten() {
    Path file = Path.of("src/main/resources/dev/memwake/agent/source/described/shipped.handles");

    assertThat(HandlesFile.read(file).stream().map(Section::source))
        .containsExactlyElementsOf(HandlesFile.shipped().stream().map(Section::source).toList())
        .contains("zstd", "imageio");
  }

  @Test
  void namesAreRelativeToTheLibraryAndMatchItsRelocatedCopies() throws IOException {
    Section section = read("library *acme.img|handle Image.Tile|released-by Images.free:1");
    Description tile = section.descriptions().get(0);

    assertThat(tile.covers(List.of("shaded.acme.img.Image$Tile"))).isTrue();
    assertThat(tile.covers(List.of("acme.img.Image"))).isFalse();
    assertThat(section.hasMethodsIn("com.acme.img.Images")).isTrue();
    assertThat(section.hasMethodsIn("com.other.Images")).isFalse();
  }

  @Test
  void withNoReleaseNamedOnlyAnAutoCloseableIsAHandle() throws IOException {
    Description lease = read("handle a.Lease").descriptions().get(0);

    assertThat(lease.covers(List.of("a.Lease"))).isFalse();
    assertThat(lease.covers(List.of("a.Lease", "java.lang.AutoCloseable"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"draw, true", "getName, false", "getPixels, true", "dispose, false", "close, false"})
  void illegalOverrulesLegalAndAReleaseMayBeRepeated(String method, boolean forbidden)
      throws IOException {
    Section section = read("legal get*|handle a.Image|released-by dispose|illegal getPixels");

    assertThat(
            section
                .descriptions()
                .get(0)
                .forbids(new Target.Method(Modifier.PUBLIC, method, "()V")))
        .isEqualTo(forbidden);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "handle a.B|releases close; line 2; starts with none of",
        "handle; line 1; needs the name of a class",
        "handle a.B, a.C; line 1; 'a.B,', which is not",
        "released-by close; line 1; has no line after it",
        "handle a.B|released-by close(); line 2; not a method such as close",
        "handle a.B|released-by C.free:0; line 2; from 1 to 9",
        "handle a.B|released-by C.free:result; line 2; only made-by",
        "handle a.B||library a; line 3; before its first handle",
        "handle a.B|size a +; line 2; not a field",
        "handle a.B|size 4k; line 2; not a whole number",
        "handle a.B|size width *; line 2; not a field",
        "handle a.B|owner nobody; line 2; program, library or gc",
        "handle a.B|owner gc if-under; line 2; with if-under and methods",
        "handle a.B|parent :0; line 2; which is not a field",
        "handle a.B|native-field a.b; line 2; takes the name of one field",
        "handle a.B|closed-with a b; line 2; needs one word",
        "handle a.B|has-cleaner no; line 2; takes nothing",
        "# nothing; app.handles; describes nothing"
      },
      quoteCharacter = '"')
  void aBadLineIsNamedWithItsRemedy(String lines, String place, String complaint) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(lines))
        .withMessageContainingAll(place, complaint);
  }

  private Section read(String lines) throws IOException {
    Path file = Files.writeString(folder.resolve("app.handles"), lines.replace('|', '\n'));
    return HandlesFile.read(file).get(0);
  }
}

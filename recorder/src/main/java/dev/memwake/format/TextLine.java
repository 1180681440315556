package dev.memwake.format;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** One line of a file that users write by hand, without its comment and the spaces round it. */
public record TextLine(Path file, int number, String text) {
  private static final int MOST_BYTES = 1 << 20;
  private static final int MOST_QUOTED = 60;

  /** Web pages leave no-break spaces, and joined files leave a byte order mark on any line. */
  private static final Pattern ODD_SPACE = Pattern.compile("[\\h\\uFEFF\\u200B]");

  private static final Pattern COMMENT = Pattern.compile("(^| )#.*");

  /**
   * Reads the lines that are not blank.
   *
   * @param what names the kind of file in a message, as in {@code suppression file}
   * @throws IllegalArgumentException with a message for the user
   */
  public static List<TextLine> readAll(Path file, String what) {
    List<TextLine> lines = new ArrayList<>();
    int number = 0;
    for (String raw : read(file, "The " + what + " " + file).lines().toList()) {
      number++;
      String text = COMMENT.matcher(ODD_SPACE.matcher(raw).replaceAll(" ")).replaceFirst("");
      if (!text.isBlank()) {
        lines.add(new TextLine(file, number, text.strip()));
      }
    }
    return lines;
  }

  /**
   * The same for a file of Memwake's own. A JVM may read it as it starts, so no pattern is used.
   */
  public static List<TextLine> readResource(Class<?> neighbour, String name) {
    try (InputStream in = Objects.requireNonNull(neighbour.getResourceAsStream(name))) {
      List<TextLine> lines = new ArrayList<>();
      int number = 0;
      for (String raw : new String(in.readAllBytes(), StandardCharsets.UTF_8).split("\n", -1)) {
        number++;
        if (!raw.isBlank() && !raw.strip().startsWith("#")) {
          lines.add(new TextLine(Path.of(name), number, raw.strip()));
        }
      }
      return lines;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An error that names and quotes this line, and goes on with the complaint. */
  public IllegalArgumentException refuse(String complaint) {
    String shown = text.length() > MOST_QUOTED ? text.substring(0, MOST_QUOTED) + "..." : text;
    return new IllegalArgumentException(
        file + ", line " + number + ": \"" + shown + "\" " + complaint);
  }

  private static String read(Path file, String subject) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new IllegalArgumentException(subject + " is over 1 MiB. Check its name.");
      }
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException(subject + " does not exist. Check its name.", e);
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(subject + " is not UTF-8 text. Save it as UTF-8.", e);
    } catch (IOException e) {
      throw new IllegalArgumentException(subject + " cannot be read (" + e + ").", e);
    }
  }
}

package dev.memwake.analyzer.gate;

import dev.memwake.analyzer.model.Kind;
import dev.memwake.analyzer.model.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** One {@code kind:pattern} line of a suppression file. */
record Rule(Path file, int line, Kind kind, String pattern, Glob glob) {
  private static final int MOST_BYTES = 1 << 20;
  private static final int MOST_QUOTED = 60;

  /** Web pages leave no-break spaces, and joined files leave a byte order mark on any line. */
  private static final Pattern ODD_SPACE = Pattern.compile("[\\h\\uFEFF\\u200B]");

  private static final Pattern COMMENT = Pattern.compile("(^| )#.*");

  /** Quotes, brackets and line numbers come with a pasted frame, and would match nothing. */
  private static final Pattern PASTED = Pattern.compile("^[\"']|:\\d+(\\)|$)|\\)$");

  static List<Rule> readAll(Path file) {
    List<Rule> rules = new ArrayList<>();
    List<String> lines = text(file).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String spaced = ODD_SPACE.matcher(lines.get(i)).replaceAll(" ");
      String line = COMMENT.matcher(spaced).replaceFirst("").strip();
      if (!line.isEmpty()) {
        rules.add(parse(file, i + 1, line));
      }
    }
    return rules;
  }

  private static Rule parse(Path file, int number, String line) {
    String shown = line.length() > MOST_QUOTED ? line.substring(0, MOST_QUOTED) + "..." : line;
    String place = file + ", line " + number + ": \"" + shown + "\" ";
    int colon = line.indexOf(':');
    if (colon < 0) {
      throw new Refusal(place + "is not KIND:PATTERN. Write it like leak:com.example.Cache.load.");
    }
    String kinds = String.join(", ", Arrays.stream(Kind.values()).map(Kind::label).toList());
    Kind kind =
        Kind.labelled(line.substring(0, colon).strip().toLowerCase(Locale.ROOT))
            .orElseThrow(
                () -> new Refusal(place + "starts with none of the kinds: " + kinds + "."));
    String pattern = line.substring(colon + 1).strip();
    if (pattern.isEmpty()) {
      throw new Refusal(place + "has no pattern. Name a class, a method or a file, or * for all.");
    }
    if (PASTED.matcher(pattern).find()) {
      throw new Refusal(
          place
              + "can match nothing. Name a method or a file with no quotes, brackets or line number.");
    }
    return new Rule(file, number, kind, pattern, Glob.of(pattern));
  }

  private static String text(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new Refusal(
            file + " is over 1 MiB, too large for a suppression file. Check its name.");
      }
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (NoSuchFileException e) {
      throw new Refusal("The suppression file " + file + " does not exist. Check its name.");
    } catch (CharacterCodingException e) {
      throw new Refusal("The suppression file " + file + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw new Refusal("The suppression file " + file + " cannot be read (" + e + ").");
    }
  }
}

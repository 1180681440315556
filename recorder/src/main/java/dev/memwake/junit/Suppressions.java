package dev.memwake.junit;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Kind;
import dev.memwake.internal.ledger.Sighting;
import dev.memwake.internal.stack.Stack;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** The {@code KIND:PATTERN} lines of a suppression file, which the analyzer reads alike. */
record Suppressions(List<Suppressions.Line> lines) {
  static final Suppressions NONE = new Suppressions(List.of());

  private static final long MOST_BYTES = 1 << 20;

  /** A byte order mark, or the spaces that come with text pasted from a web page. */
  private static final Pattern ODD_SPACE = Pattern.compile("[\\h\\uFEFF\\u200B]");

  private static final Pattern COMMENT = Pattern.compile("(^| )#.*");

  /** Quotes, brackets and line numbers come with a pasted frame, and would match nothing. */
  private static final Pattern PASTED = Pattern.compile("^[\"']|:\\d+(\\)|$)|\\)$");

  /** Only the analyzer finds growth, but the file is shared with it. */
  private static final List<String> KINDS =
      Stream.concat(Arrays.stream(Kind.values()).map(Kind::label), Stream.of("growth")).toList();

  record Line(String kind, NamePattern pattern) {
    boolean matches(StackTraceElement frame) {
      String file = frame.getFileName();
      return pattern.matches(frame.getClassName() + "." + frame.getMethodName())
          || (file != null && pattern.matches(file));
    }
  }

  static Suppressions read(Path file) {
    List<Line> lines = new ArrayList<>();
    int number = 0;
    for (String raw : textOf(file).lines().toList()) {
      number++;
      String line =
          COMMENT.matcher(ODD_SPACE.matcher(raw).replaceAll(" ")).replaceFirst("").strip();
      if (!line.isEmpty()) {
        lines.add(parse(line, file + ":" + number));
      }
    }
    return new Suppressions(lines);
  }

  boolean hide(Fault fault) {
    Entry entry = fault.entry();
    Sighting detected = fault.detected();
    return (entry != null && hide(fault.kind(), entry.origin().stack()))
        || (detected != null && hide(fault.kind(), detected.stack()));
  }

  boolean hide(Kind kind, Stack stack) {
    String label = kind.label();
    return lines.stream()
        .anyMatch(line -> line.kind().equals(label) && stack.newest(line::matches) != null);
  }

  private static Line parse(String line, String place) {
    String[] parts = line.split(":", 2);
    String kind = parts[0].strip().toLowerCase(Locale.ROOT);
    if (parts.length < 2 || parts[1].isBlank() || !KINDS.contains(kind)) {
      throw new ExtensionConfigurationException(
          place
              + ": a suppression is KIND:PATTERN, such as leak:com.acme.Cache.load. The kinds are "
              + String.join(", ", KINDS)
              + ".");
    }
    if (PASTED.matcher(parts[1].strip()).find()) {
      throw new ExtensionConfigurationException(
          place + ": name a method or a file with no quotes, brackets or line number.");
    }
    return new Line(kind, NamePattern.of(parts[1].strip()));
  }

  private static String textOf(Path file) {
    try {
      if (Files.size(file) > MOST_BYTES) {
        throw new ExtensionConfigurationException(file + " is over 1 MiB: is it the right file?");
      }
      return Files.readString(file);
    } catch (NoSuchFileException e) {
      throw new ExtensionConfigurationException(
          "There is no suppression file " + file.toAbsolutePath(), e);
    } catch (CharacterCodingException e) {
      throw new ExtensionConfigurationException(file + ": save the suppression file as UTF-8", e);
    } catch (IOException e) {
      throw new ExtensionConfigurationException("Cannot read the suppression file " + file, e);
    }
  }
}

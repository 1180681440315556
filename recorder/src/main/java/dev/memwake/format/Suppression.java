package dev.memwake.format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One line of a suppression file: {@code KIND:PATTERN}, or {@code KIND:site=NAME source=NAME
 * via=NAME}.
 *
 * @param pattern what follows the colon
 * @param frames each must fit some frame, or some step of the holder's path
 */
public record Suppression(
    TextLine line, Kind kind, String pattern, Glob source, Glob site, List<Glob> frames) {
  private static final Glob ANY = Glob.of("*");

  /** Quotes, brackets and line numbers come with a pasted frame, and would match nothing. */
  private static final Pattern PASTED = Pattern.compile("^[\"']|:\\d+(\\)|$)|\\)$");

  /** LeakSanitizer's files may give a C++ function's parameters, which no frame here has. */
  private static final Pattern PARAMETERS =
      Pattern.compile(
          "(?<=.)\\((?!Native Method|Unknown Source|anonymous )[^.]*\\)( const)?(?=\\$?$)");

  /** Not every space ends a term, since a Kotlin method's name may have spaces. */
  private static final Pattern BEFORE_TERM = Pattern.compile(" +(?=\\w+=)");

  /** What a line would read as something else, or a terminal would act on. */
  private static final Pattern UNWRITABLE =
      Pattern.compile("^ | $|:\\d+|[#=^\"'()\\p{C}\\p{Z}&&[^ ]]");

  /** The line that accepts a site's findings only if they have these methods on their stacks. */
  public static String lineFor(Kind kind, String source, String site, List<String> via) {
    return kind.label()
        + (":site=" + written(site) + " source=" + written(source))
        + via.stream().map(method -> " via=" + written(method)).collect(Collectors.joining());
  }

  static Suppression parse(TextLine line) {
    String[] parts = line.text().split(":", 2);
    if (parts.length < 2) {
      throw line.refuse("is not KIND:PATTERN. Write it like leak:com.example.Cache.load.");
    }
    String kinds = Arrays.stream(Kind.values()).map(Kind::label).collect(Collectors.joining(", "));
    Kind kind =
        Labelled.find(Kind.values(), parts[0].strip().toLowerCase(Locale.ROOT))
            .orElseThrow(() -> line.refuse("starts with none of the kinds: " + kinds + "."));
    String pattern = parts[1].strip();
    if (pattern.matches("(?!operator)\\w+=.*")) {
      return parseTerms(line, kind, pattern);
    }
    String names = checked(line, PARAMETERS.matcher(pattern).replaceFirst(""));
    return new Suppression(line, kind, pattern, ANY, ANY, List.of(Glob.of(names)));
  }

  private static Suppression parseTerms(TextLine line, Kind kind, String pattern) {
    Glob source = ANY;
    Glob site = ANY;
    List<Glob> via = new ArrayList<>();
    for (String term : BEFORE_TERM.splitAsStream(pattern).toList()) {
      String[] parts = term.split("= *", 2);
      Glob name = Glob.of("^" + checked(line, parts[1]) + "$");
      if (parts[1].startsWith("^")) {
        throw line.refuse("needs no ^ or $, since a term has a whole name.");
      } else if (parts[0].equals("via")) {
        via.add(name);
      } else if (parts[0].equals("site") && site == ANY) {
        site = name;
      } else if (parts[0].equals("source") && source == ANY) {
        source = name;
      } else {
        throw line.refuse("may have only one site=, one source= and any number of via=.");
      }
    }
    return new Suppression(line, kind, pattern, source, site, List.copyOf(via));
  }

  private static String checked(TextLine line, String name) {
    if (name.isEmpty()) {
      throw line.refuse("has no pattern. Name a class, a method or a file, or * for all.");
    }
    if (PASTED.matcher(name).find()) {
      throw line.refuse(
          "can match nothing. Name a method or a file with no quotes, brackets or line number.");
    }
    return name;
  }

  private static String written(String name) {
    return name.isEmpty() ? "*" : UNWRITABLE.matcher(Frames.stable(name)).replaceAll("*");
  }
}

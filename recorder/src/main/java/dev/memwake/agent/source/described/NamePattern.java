package dev.memwake.agent.source.described;

import dev.memwake.format.Glob;
import java.util.List;

/** A pattern for the whole name of a class or a method, in which a star is any characters. */
final class NamePattern {
  private final String text;
  private final Glob glob;

  /** Every match has it. Each class that loads is put to many patterns, and this refuses most. */
  private final String longestWord;

  NamePattern(String text) {
    this.text = text;
    this.glob = Glob.of("^" + dotted(text) + "$");
    String longest = "";
    for (String word : dotted(text).replace('*', '.').split("\\.", -1)) {
      longest = word.length() > longest.length() ? word : longest;
    }
    this.longestWord = longest;
  }

  String text() {
    return text;
  }

  boolean matches(String name) {
    return name.contains(longestWord) && glob.matches(dotted(name));
  }

  /** It runs as classes load, so it uses no stream. */
  static boolean anyMatches(List<NamePattern> patterns, String name) {
    for (NamePattern pattern : patterns) {
      if (pattern.matches(name)) {
        return true;
      }
    }
    return false;
  }

  /** A nested class may be written as in source code, which a shell also leaves alone. */
  private static String dotted(String name) {
    return name.replace('$', '.').replace('/', '.');
  }
}

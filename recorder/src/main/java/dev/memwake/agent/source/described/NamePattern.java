package dev.memwake.agent.source.described;

import dev.memwake.format.Glob;
import java.util.List;

/** A pattern for the whole name of a class or a method, in which a star is any characters. */
final class NamePattern {
  private final String text;
  private final Glob glob;

  NamePattern(String text) {
    this.text = text;
    this.glob = Glob.of("^" + dotted(text) + "$");
  }

  String text() {
    return text;
  }

  boolean matches(String name) {
    return glob.matches(dotted(name));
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

package dev.memwake.junit;

import java.util.List;

/**
 * A pattern as LeakSanitizer's are: a substring, with {@code *} for any run and {@code ^} and
 * {@code $} for the ends. A {@code $} anywhere else is itself, as in a nested class's name.
 *
 * @param parts the text between the stars, once each end that is not anchored has been given one
 */
record NamePattern(List<String> parts) {
  static NamePattern of(String pattern) {
    String anchored = pattern.startsWith("^") ? pattern.substring(1) : "*" + pattern;
    String whole =
        anchored.endsWith("$") ? anchored.substring(0, anchored.length() - 1) : anchored + "*";
    return new NamePattern(List.of(whole.split("\\*", -1)));
  }

  boolean matches(String name) {
    String first = parts.get(0);
    if (parts.size() == 1 || !name.startsWith(first)) {
      return parts.size() == 1 && name.equals(first);
    }
    int from = first.length();
    for (String part : parts.subList(1, parts.size() - 1)) {
      int found = name.indexOf(part, from);
      if (found < 0) {
        return false;
      }
      from = found + part.length();
    }
    return name.substring(from).endsWith(parts.get(parts.size() - 1));
  }
}

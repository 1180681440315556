package dev.memwake.format;

import java.util.ArrayList;
import java.util.List;

/** Packages, each with those below it, as {@code packages=} and {@code --packages} name them. */
public record Packages(List<String> names) {
  public static final Packages NONE = new Packages(List.of());

  /**
   * Reads a list such as {@code com.acme:org.tiles}. A name may end in {@code .*}.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static Packages parse(String text) {
    List<String> names = new ArrayList<>();
    for (String part : text.split("[:,]", -1)) {
      String name = part.strip().replaceFirst("\\.\\**$", "");
      if (!name.matches("\\p{javaJavaIdentifierStart}[\\p{javaJavaIdentifierPart}.]*")) {
        throw new IllegalArgumentException(
            "'" + part + "' is not a package. Name packages like com.acme:org.tiles.");
      }
      names.add(name);
    }
    return new Packages(List.copyOf(names));
  }

  public boolean isEmpty() {
    return names.isEmpty();
  }

  /** A name may also be that of one class. */
  public boolean contain(String className) {
    for (String name : names) {
      if (className.startsWith(name)
          && (className.length() == name.length()
              || ".$".indexOf(className.charAt(name.length())) >= 0)) {
        return true;
      }
    }
    return false;
  }
}

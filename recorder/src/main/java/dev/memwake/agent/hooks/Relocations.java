package dev.memwake.agent.hooks;

import dev.memwake.agent.weave.Target;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/** The packages in which copies of one library have turned up, under whatever names. */
public final class Relocations {
  private final String usualEnding;
  private final String landmark;
  private final Set<String> packages = new CopyOnWriteArraySet<>();

  /** Kept, since a search for a file that is not there goes through every jar. */
  private final Set<String> strangers = new CopyOnWriteArraySet<>();

  /**
   * Knows a copy by either of two signs.
   *
   * @param usualEnding how the package's name ends in most copies, for loaders that show no files
   * @param landmark the simple name of a class that only this library has
   */
  public Relocations(String usualEnding, String landmark) {
    this.usualEnding = usualEnding;
    this.landmark = landmark;
  }

  /** Whether the class is in a copy of the library's package. It loads no class to find out. */
  public boolean admit(Target type) {
    String prefix = packageOf(type.name());
    if (!packages.contains(prefix) && !strangers.contains(prefix)) {
      boolean isCopy = prefix.endsWith(usualEnding) || hasLandmark(type.loader(), prefix);
      (isCopy ? packages : strangers).add(prefix);
    }
    return packages.contains(prefix);
  }

  /** Whether the class is in such a package, or in one below it. */
  public boolean contain(String className) {
    for (String prefix : packages) {
      if (className.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private boolean hasLandmark(@Nullable ClassLoader loader, String prefix) {
    return loader != null
        && loader.getResource(prefix.replace('.', '/') + landmark + ".class") != null;
  }

  /** With its last dot. */
  private static String packageOf(String className) {
    return className.substring(0, className.lastIndexOf('.') + 1);
  }

  public static String simpleNameOf(String className) {
    return className.substring(className.lastIndexOf('.') + 1);
  }
}

package dev.memwake.internal.stack;

import dev.memwake.format.Packages;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;

/**
 * Learns which packages are the program's own, from the classes that it loads. They are those that
 * come with its main or test class, by code source or by package, and those loaded from a folder.
 */
public final class OwnCode {
  /** Unrelated projects share these first two parts of a package's name. */
  private static final Set<String> SHARED_ROOTS =
      Set.of(
          "org.apache",
          "org.eclipse",
          "org.springframework",
          "org.jboss",
          "org.jetbrains",
          "com.google",
          "com.github",
          "com.gitlab",
          "com.sun",
          "io.github",
          "io.gitlab",
          "uk.co");

  private final Packages named;
  private final Set<String> packages = ConcurrentHashMap.newKeySet();
  private final Set<String> locations = ConcurrentHashMap.newKeySet();
  private final Set<String> roots = new CopyOnWriteArraySet<>();
  private volatile MainClass main = MainClass.UNKNOWN;

  /** If any packages are named, they alone count. */
  public OwnCode(Packages named) {
    this.named = named;
  }

  public void startsAt(MainClass main) {
    this.main = main;
    addRootOf(main.name());
  }

  /** Notes a class that is being loaded. The location is the URL of its code source. */
  public void loading(String className, String location) {
    if (className.equals(main.name())) {
      locations.add(location);
    }
    if (isFolder(location) || (locations.contains(location) && !main.bundles(className))) {
      packages.add(packageOf(className));
    }
  }

  /** Notes a test class, which may come in a jar and is run by someone else's main class. */
  public void addTestClass(Class<?> test) {
    addRootOf(test.getName());
    packages.add(test.getPackageName());
  }

  public boolean contains(String className) {
    if (className.startsWith("java.") || className.startsWith("jdk.")) {
      return false;
    }
    if (!named.isEmpty()) {
      return named.contain(className);
    }
    return packages.contains(packageOf(className)) || roots.contains(rootOf(className));
  }

  /** The packages that were named, or else the starts of those that have been found so far. */
  public Collection<String> roots() {
    return named.isEmpty() ? roots : named.names();
  }

  /** The part of a class's package that names its project, such as {@code com.acme}. */
  public static String rootOf(String className) {
    String name = packageOf(className);
    int end = name.indexOf('.', name.indexOf('.') + 1);
    if (end > 0 && SHARED_ROOTS.contains(name.substring(0, end))) {
      end = name.indexOf('.', end + 1);
    }
    return end < 0 ? name : name.substring(0, end);
  }

  private void addRootOf(String className) {
    if (className.contains(".")) {
      roots.add(rootOf(className));
    }
  }

  /** Also a folder of classes inside a fat jar or a war, and a program run from its source. */
  private static boolean isFolder(String location) {
    return (location.startsWith("file:") && location.endsWith("/"))
        || location.contains("-INF/classes")
        || location.endsWith(".java");
  }

  private static String packageOf(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('.')));
  }
}

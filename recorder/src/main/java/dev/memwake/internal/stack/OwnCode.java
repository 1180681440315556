package dev.memwake.internal.stack;

import dev.memwake.format.Code;
import dev.memwake.format.Packages;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Predicate;

/**
 * Learns which packages are the program's own, from the classes that it loads. They are those that
 * come with its main or test class, by code source or by package, and those loaded from a folder or
 * from a jar that was built here. A test framework is never among them.
 */
public final class OwnCode {
  /** Unrelated projects share these starts of a package's name. */
  private static final Set<String> SHARED_ROOTS =
      Set.of(
          "org.apache",
          "org.apache.commons",
          "org.eclipse",
          "org.springframework",
          "org.jboss",
          "org.jetbrains",
          "com.google",
          "com.github",
          "com.gitlab",
          "com.sun",
          "io.github",
          "io.gitlab");

  /** Such as {@code uk.co} and {@code br.com}. */
  private static final Set<String> UNDER_A_COUNTRY =
      Set.of("ac", "co", "com", "edu", "gov", "net", "org");

  /** Where Maven and Gradle leave the jar of a module that was built here. */
  private static final List<String> BUILD_OUTPUTS = List.of("/target/", "/build/libs/");

  private final Packages named;
  private final Set<String> packages = ConcurrentHashMap.newKeySet();
  private final Set<String> mainLocations = ConcurrentHashMap.newKeySet();
  private final Set<String> folders = ConcurrentHashMap.newKeySet();
  private final Set<String> roots = new CopyOnWriteArraySet<>();
  private volatile MainClass main = MainClass.UNKNOWN;

  // These tell the program's classes from an allocator's in the same package, by outermost class.
  private final Set<String> entryClasses = ConcurrentHashMap.newKeySet();
  private final Map<String, String> locationOfOwn = new ConcurrentHashMap<>();
  private final Set<String> allocatorLocations = ConcurrentHashMap.newKeySet();
  private final List<Predicate<String>> landmarks = new CopyOnWriteArrayList<>();

  /** If any packages are named, they alone count. */
  public OwnCode(Packages named) {
    this.named = named;
    // This loads what a test of names needs, which it could not do from inside a loader.
    Code.isTestFramework(MainClass.UNKNOWN.name());
  }

  public void startsAt(MainClass main) {
    if (!Code.isTestFramework(main.name())) {
      this.main = main;
      entryClasses.add(outermostOf(main.name()));
      addRootOf(main.name());
    }
  }

  /** Notes a class that is being loaded. The location is the URL of its code source. */
  public void loading(String className, String location) {
    if (className.equals(main.name())) {
      mainLocations.add(location);
    }
    boolean folder = isFolder(location);
    // The first is the one that a container or a launcher asks for. A later one may be a patch.
    if (folder && folders.add(location)) {
      addRootOf(className);
    }
    boolean own =
        folder
            || ((mainLocations.contains(location) || isBuiltHere(location))
                && !main.bundles(className));
    if (own) {
      packages.add(packageOf(className));
    }
    if (own || named.contain(className)) {
      locationOfOwn.put(outermostOf(className), location.intern());
      for (Predicate<String> landmark : landmarks) {
        noteIfLandmark(landmark, className, location);
      }
    }
  }

  void forget(UnloadedClasses gone) {
    gone.names().forEach(locationOfOwn::remove);
  }

  /** Notes a test class, which may come in a jar and is run by someone else's main class. */
  public void addTestClass(String className) {
    entryClasses.add(outermostOf(className));
    addRootOf(className);
    packages.add(packageOf(className));
  }

  /** The jar or folder that has a class with such a name is that of an allocator library. */
  void addLandmark(Predicate<String> landmark) {
    landmarks.add(landmark);
    locationOfOwn.forEach((className, location) -> noteIfLandmark(landmark, className, location));
  }

  /** Whether a class in an allocator's package is the program's all the same, as its tests are. */
  boolean liesApartFromAllocators(String className) {
    String outermost = outermostOf(className);
    String location = locationOfOwn.get(outermost);
    return entryClasses.contains(outermost)
        || (location != null && !allocatorLocations.contains(location));
  }

  public boolean contains(String className) {
    if (className.startsWith("java.") || className.startsWith("jdk.")) {
      return false;
    }
    if (!named.isEmpty()) {
      return named.contain(className);
    }
    return (packages.contains(packageOf(className)) || roots.contains(rootOf(className)))
        && !Code.isTestFramework(className);
  }

  /** The packages that were named, or else the starts of those that have been found so far. */
  public Collection<String> roots() {
    return named.isEmpty() ? roots : named.names();
  }

  /** The part of a class's package that names its project, such as {@code com.acme}. */
  public static String rootOf(String className) {
    String name = packageOf(className);
    int end = name.indexOf('.', name.indexOf('.') + 1);
    while (end > 0 && isShared(name.substring(0, end))) {
      end = name.indexOf('.', end + 1);
    }
    return end < 0 ? name : name.substring(0, end);
  }

  private static boolean isShared(String start) {
    return SHARED_ROOTS.contains(start)
        || (start.indexOf('.') == 2 && UNDER_A_COUNTRY.contains(start.substring(3)));
  }

  private void noteIfLandmark(Predicate<String> landmark, String className, String location) {
    if (landmark.test(className)) {
      allocatorLocations.add(location);
    }
  }

  private void addRootOf(String className) {
    if (className.contains(".") && !Code.isTestFramework(className)) {
      roots.add(rootOf(className));
    }
  }

  /** Also a folder of classes inside a fat jar or a war, and a program run from its source. */
  private static boolean isFolder(String location) {
    return (location.startsWith("file:") && location.endsWith("/"))
        || location.contains("-INF/classes")
        || location.endsWith(".java");
  }

  private static boolean isBuiltHere(String location) {
    String folder = location.substring(0, location.lastIndexOf('/') + 1);
    for (String output : BUILD_OUTPUTS) {
      if (folder.endsWith(output)) {
        return true;
      }
    }
    return false;
  }

  private static String outermostOf(String className) {
    int nested = className.indexOf('$', className.lastIndexOf('.') + 2);
    return nested < 0 ? className : className.substring(0, nested);
  }

  private static String packageOf(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('.')));
  }
}

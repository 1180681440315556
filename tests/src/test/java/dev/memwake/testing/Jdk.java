package dev.memwake.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An installed JDK that the integration tests fork. */
public record Jdk(int version, Path home) {
  private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");

  /** One JDK for each installed version from 17 up, oldest first. */
  public static List<Jdk> installed() {
    Path current = Path.of(System.getProperty("java.home"));
    List<Path> homes = new ArrayList<>(List.of(current));
    Path user = Path.of(System.getProperty("user.home"));
    Stream.of(
            current.getParent(),
            Path.of("/usr/lib/jvm"),
            Path.of("/Library/Java/JavaVirtualMachines"),
            user.resolve(".sdkman/candidates/java"),
            user.resolve(".jdks"))
        .filter(Files::isDirectory)
        .flatMap(folder -> children(folder).stream())
        .forEach(child -> homes.addAll(List.of(child, child.resolve("Contents/Home"))));
    System.getenv()
        .forEach(
            (name, home) ->
                homes.addAll(name.matches("JAVA\\d+_HOME") ? List.of(Path.of(home)) : List.of()));
    var byVersion = new TreeMap<Integer, Jdk>();
    for (Path home : homes) {
      if (Files.exists(home.resolve("release")) && Files.exists(home.resolve("include"))) {
        int version = versionOf(home);
        byVersion.putIfAbsent(version, new Jdk(version, home));
      }
    }
    return List.copyOf(byVersion.tailMap(17).values());
  }

  /** The installed JDKs that have the final foreign function and memory API. */
  public static List<Jdk> withFfm() {
    return installed().stream().filter(jdk -> jdk.version >= 22).toList();
  }

  public static Jdk oldest() {
    return installed().get(0);
  }

  public static Jdk newest() {
    List<Jdk> all = installed();
    return all.get(all.size() - 1);
  }

  public Path tool(String name) {
    return home.resolve("bin").resolve(name);
  }

  @Override
  public String toString() {
    return "JDK " + version;
  }

  private static int versionOf(Path home) {
    try {
      var version = VERSION.matcher(Files.readString(home.resolve("release")));
      return version.find() ? Integer.parseInt(version.group(1)) : 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Path> children(Path folder) {
    try (Stream<Path> children = Files.list(folder)) {
      return children.sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.memwake.internal.stack;

import java.io.File;
import java.io.IOException;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/**
 * The class that a program starts in.
 *
 * @param bundled the projects whose classes were copied into its jar, such as {@code io.netty}
 */
public record MainClass(String name, Set<String> bundled) {
  static final MainClass UNKNOWN = new MainClass("", Set.of());

  private static final String MAVEN = "META-INF/maven/";

  /**
   * Reads it from the launcher's system properties.
   *
   * @param command a class, a module and a class, or a jar, and then the program's arguments
   */
  public static MainClass of(String command, String classPath) {
    boolean oneJar = classPath.endsWith(".jar") && !classPath.contains(File.pathSeparator);
    String word = command.split(" ", 2)[0];
    String name = word.substring(word.indexOf('/') + 1);
    if (!oneJar) {
      return new MainClass(name, Set.of());
    }
    try (JarFile jar = new JarFile(classPath, false)) {
      Manifest manifest = jar.getManifest();
      if (command.startsWith(classPath) && manifest != null) {
        // A Spring Boot jar starts in a launcher, and names the program's class apart.
        Attributes attributes = manifest.getMainAttributes();
        String launched = Objects.requireNonNullElse(attributes.getValue("Main-Class"), "");
        name = Objects.requireNonNullElse(attributes.getValue("Start-Class"), launched).strip();
      }
      return new MainClass(name, projectsIn(jar));
    } catch (IOException unreadable) {
      return UNKNOWN;
    }
  }

  boolean bundles(String className) {
    return bundled.contains(OwnCode.rootOf(className));
  }

  /** Each Maven artifact in a shaded jar leaves its group's name there. */
  private static Set<String> projectsIn(JarFile jar) {
    Set<String> projects = new HashSet<>();
    for (Enumeration<JarEntry> entries = jar.entries(); entries.hasMoreElements(); ) {
      String name = entries.nextElement().getName();
      int end = name.startsWith(MAVEN) ? name.indexOf('/', MAVEN.length()) : -1;
      if (end > 0) {
        projects.add(OwnCode.rootOf(name.substring(MAVEN.length(), end) + ".Any"));
      }
    }
    return projects;
  }
}

package dev.memwake.analyzer.command;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Packs {@link StarterAgent} as an agent that any JVM from Java 8 on can load. */
final class StarterJar {
  private static final String ENTRY = StarterAgent.class.getName().replace('.', '/') + ".class";
  private static final int MAJOR_VERSION_OFFSET = 6;
  private static final short JAVA_8 = 52;

  private StarterJar() {}

  /**
   * Writes it to the user's cache, where it stays: a daemon may hand the command's environment to
   * later JVMs, and one whose agent is missing does not start.
   *
   * @param fallback the folder for a user who has no cache
   */
  static Path write(Path fallback) throws IOException {
    String named = Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), "");
    Path cache =
        named.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(named);
    if (cache.isAbsolute() && Command.fitsInOptions(cache)) {
      try {
        return writeIn(Files.createDirectories(cache.resolve("memwake")));
      } catch (IOException readOnly) {
        // As in many containers, where no daemon outlives the command either.
      }
    }
    return writeIn(fallback);
  }

  static byte[] classFile() throws IOException {
    try (InputStream in = StarterAgent.class.getResourceAsStream("/" + ENTRY)) {
      byte[] bytes = Objects.requireNonNull(in).readAllBytes();
      return ByteBuffer.wrap(bytes).putShort(MAJOR_VERSION_OFFSET, JAVA_8).array();
    }
  }

  private static Path writeIn(Path folder) throws IOException {
    byte[] code = classFile();
    Path jar = folder.resolve("starter-" + Integer.toHexString(Arrays.hashCode(code)) + ".jar");
    if (!Files.exists(jar)) {
      // Another analyzer may be starting a command at this moment.
      Path draft = Files.createTempFile(folder, "starter-", ".part");
      try (var out = new JarOutputStream(Files.newOutputStream(draft), manifest())) {
        out.putNextEntry(new JarEntry(ENTRY));
        out.write(code);
      }
      Files.move(draft, jar, StandardCopyOption.ATOMIC_MOVE);
    }
    return jar;
  }

  /** It asks for what the real agent needs, which is handed this one's {@code Instrumentation}. */
  private static Manifest manifest() {
    var manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.putValue("Premain-Class", StarterAgent.class.getName());
    attributes.putValue("Can-Retransform-Classes", "true");
    attributes.putValue("Can-Set-Native-Method-Prefix", "true");
    return manifest;
  }
}

package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Task;
import dev.memwake.internal.heap.UnsafeAccess;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The self-tests of the shipped descriptions that name the JDK's internal classes. */
final class JdkSelfTests {
  private static final String JPEG_READER = "com.sun.imageio.plugins.jpeg.JPEGImageReader";

  private JdkSelfTests() {}

  static Optional<SelfTestCase> of(String source) {
    return switch (source) {
      case "directory" ->
          Optional.of(
              new SelfTestCase("sun.nio.fs.UnixDirectoryStream", JdkSelfTests::listAFolder));
      case "imageio" -> Optional.of(new SelfTestCase(JPEG_READER, JdkSelfTests::makeAReader));
      default -> Optional.empty();
    };
  }

  @SuppressWarnings("StreamResourceLeak") // The task closes it.
  private static Task listAFolder() throws IOException {
    DirectoryStream<Path> entries =
        Files.newDirectoryStream(Path.of(System.getProperty("java.home")));
    return entries::close;
  }

  /** By name, since a JVM may lack the module, and ImageIO may prefer another plug-in. */
  private static @Nullable Task makeAReader() throws Throwable {
    try {
      Class<?> type = Class.forName(JPEG_READER);
      Object reader =
          UnsafeAccess.lookup()
              .unreflectConstructor(type.getConstructors()[0])
              .invoke((Object) null);
      return () -> UnsafeAccess.lookup().unreflect(type.getMethod("dispose")).invoke(reader);
    } catch (LinkageError noNativeLibrary) {
      return null;
    }
  }
}

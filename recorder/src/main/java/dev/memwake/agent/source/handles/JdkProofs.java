package dev.memwake.agent.source.handles;

import dev.memwake.agent.runtime.Proof;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.runtime.Task;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The self-tests of the shipped descriptions that name the JDK's internal classes. */
final class JdkProofs {
  private static final String JPEG_READER = "com.sun.imageio.plugins.jpeg.JPEGImageReader";

  private JdkProofs() {}

  static void add(SourceContext context) {
    switch (context.source()) {
      case "directory" ->
          context.proveBy(new Proof("sun.nio.fs.UnixDirectoryStream", JdkProofs::listAFolder));
      case "imageio" -> context.proveBy(new Proof(JPEG_READER, () -> makeAReader(context)));
      default -> {}
    }
  }

  @SuppressWarnings("StreamResourceLeak") // The task closes it.
  private static Task listAFolder() throws IOException {
    DirectoryStream<Path> entries =
        Files.newDirectoryStream(Path.of(System.getProperty("java.home")));
    return entries::close;
  }

  /** By name, since a JVM may lack the module, and ImageIO may prefer another plug-in. */
  private static @Nullable Task makeAReader(SourceContext context) throws Throwable {
    try {
      Class<?> type = Class.forName(JPEG_READER);
      Object reader =
          context.lookup().unreflectConstructor(type.getConstructors()[0]).invoke((Object) null);
      return () -> context.lookup().unreflect(type.getMethod("dispose")).invoke(reader);
    } catch (LinkageError noNativeLibrary) {
      return null;
    }
  }
}

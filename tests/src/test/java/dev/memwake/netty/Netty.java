package dev.memwake.netty;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** A release of Netty, as the build has copied it into {@code target/libraries}. */
record Netty(String name) {
  static final Netty V40 = new Netty("netty-4.0");
  static final Netty V41 = new Netty("netty-4.1");
  static final Netty V42 = new Netty("netty-4.2");
  static final Netty GRPC = new Netty("netty-grpc");

  private static final Path LIBRARIES = Product.ROOT.resolve("tests/target/libraries");
  private static final Path SOURCES = Product.ROOT.resolve("tests/src/test/java/programs/netty");
  private static final String SHADED = "io.grpc.netty.shaded.";

  private static boolean relocated;

  /** A program of {@code programs.netty}, set to run on this release. */
  Program program(Jdk jdk, Path folder, Class<?> main) {
    List<Path> classPath = new ArrayList<>(list(LIBRARIES.resolve(name)));
    String mainClass = main.getName();
    if (equals(GRPC)) {
      classPath.add(relocatePrograms(classPath));
      mainClass = "shaded." + mainClass;
    }
    return new Program(jdk, folder, mainClass).classPath(classPath.toArray(Path[]::new));
  }

  /** The flag that sets one of Netty's properties, whose names are relocated with its classes. */
  String property(String setting) {
    return "-D" + (equals(GRPC) ? SHADED : "") + "io.netty." + setting;
  }

  @Override
  public String toString() {
    return name;
  }

  /** Compiles the programs again, against the relocated names. */
  private static synchronized Path relocatePrograms(List<Path> jars) {
    Path folder = LIBRARIES.resolveSibling("shaded-programs");
    if (!relocated) {
      String classPath = jars.stream().map(Path::toString).collect(joining(File.pathSeparator));
      List<String> arguments =
          new ArrayList<>(
              List.of("--release", "17", "-proc:none", "-cp", classPath, "-d", folder.toString()));
      list(SOURCES).forEach(source -> arguments.add(relocate(source, folder).toString()));
      var javac = ToolProvider.getSystemJavaCompiler();
      assertThat(javac.run(null, null, null, arguments.toArray(String[]::new))).isZero();
      relocated = true;
    }
    return folder;
  }

  private static Path relocate(Path source, Path folder) {
    try {
      return Files.writeString(
          Files.createDirectories(folder).resolve(source.getFileName()),
          Files.readString(source)
              .replace("import io.netty.", "import " + SHADED + "io.netty.")
              .replace("package programs.", "package shaded.programs."));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Path> list(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

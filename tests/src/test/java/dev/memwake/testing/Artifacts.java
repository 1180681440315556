package dev.memwake.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Real libraries with all that they depend on, apart from the tests' own class path. The programs
 * that use them are in {@code src/test/programs}, and are compiled against them when they are run.
 */
public record Artifacts(Path folder) {
  private static final Path CACHE = Product.ROOT.resolve("tests/target/artifacts");
  private static final Path PROGRAMS = Product.ROOT.resolve("tests/src/test/programs");

  /** Each is {@code group:artifact:version}, with a classifier after that if it has one. */
  public static synchronized Artifacts of(String... coordinates) {
    Path folder = CACHE.resolve(Integer.toHexString(List.of(coordinates).hashCode()));
    try {
      if (!Files.exists(folder.resolve("lib"))) {
        Files.writeString(Files.createDirectories(folder).resolve("pom.xml"), pom(coordinates));
        maven(folder, "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies");
        Files.move(folder.resolve("target/dependency"), folder.resolve("lib"));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Artifacts(folder);
  }

  /** Runs Maven on the project in a folder. */
  public static synchronized void maven(Path project, String... arguments) {
    List<String> command = new ArrayList<>(List.of("mvn", "--quiet", "--batch-mode"));
    command.addAll(List.of(arguments));
    Outcome outcome = Outcome.of(project, Map.of("MAVEN_OPTS", "-XX:TieredStopAtLevel=1"), command);
    assertThat(outcome.status()).as(outcome.toString()).isZero();
  }

  public List<Path> jars() {
    try (Stream<Path> jars = Files.list(folder.resolve("lib"))) {
      return jars.sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A program such as {@code tomcat.OpenWebSocket}, with these libraries and no others. */
  public Program program(Jdk jdk, Path workFolder, String mainClass) {
    return new Program(jdk, workFolder, mainClass)
        .classPath(compile(mainClass))
        .classPath(jars().toArray(Path[]::new));
  }

  private Path compile(String mainClass) {
    Path classes = folder.resolve("classes");
    String classPath =
        Stream.concat(Stream.of(Product.TEST_CLASSES, Product.RECORDER), jars().stream())
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));
    Path source = PROGRAMS.resolve(mainClass.replace('.', '/') + ".java");
    var errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                errors,
                "--release",
                "17",
                "-g",
                "-proc:none",
                "-cp",
                classPath,
                "-sourcepath",
                PROGRAMS.toString(),
                "-d",
                classes.toString(),
                source.toString());
    assertThat(status).as(errors.toString()).isZero();
    return classes;
  }

  private static String pom(String... coordinates) {
    var dependencies = new StringBuilder();
    for (String artifact : coordinates) {
      Object[] parts = Arrays.copyOf((artifact + ":").split(":", -1), 4);
      dependencies.append(
          """
          <dependency>
            <groupId>%s</groupId><artifactId>%s</artifactId>
            <version>%s</version><classifier>%s</classifier>
          </dependency>
          """
              .formatted(parts));
    }
    return """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>dev.memwake</groupId><artifactId>artifacts</artifactId><version>0</version>
          <dependencies>%s</dependencies>
        </project>
        """
        .formatted(dependencies);
  }
}

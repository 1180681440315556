package dev.memwake.junit;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import programs.junit.RunSuites;

/** The oldest and the newest Jupiter, each of which runs all the suites once, with the agent. */
enum Jupiter {
  OLDEST("junit-5.10", Jdk.installed().get(0)),
  NEWEST("junit-6", Jdk.newest());

  private static final Path LIBRARIES = Product.TEST_CLASSES.resolveSibling("libraries");
  private static final String PARALLEL =
      " junit.jupiter.execution.parallel.enabled=true"
          + " junit.jupiter.execution.parallel.config.strategy=fixed"
          + " junit.jupiter.execution.parallel.config.fixed.parallelism=8";

  final Jdk jdk;
  private final String libraries;
  private Results results;

  Jupiter(String libraries, Jdk jdk) {
    this.libraries = libraries;
    this.jdk = jdk;
  }

  /** With {@code sample=}, which a test's verdict must not depend on, for the newest. */
  synchronized Results results() {
    if (results == null) {
      try {
        Path folder = Files.createTempDirectory(Product.TEST_CLASSES.getParent(), libraries);
        Files.writeString(folder.resolve("known.txt"), "leak:fillCache\ndouble-free:freeAgain$\n");
        Files.writeString(folder.resolve("bad.txt"), "# Known\nleek:fillCache\n");
        Program program = program(folder).withoutRecording();
        results = Results.of(this == NEWEST ? program.agent("sample=1g") : program.agent(), runs());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return results;
  }

  /** It has this Jupiter in place of the one that runs these tests. */
  Program program(Path folder) {
    Stream<Path> others =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(Path::of)
            .filter(jar -> jar.getFileName().toString().matches("(?!junit-|jqwik).*\\.jar"));
    return new Program(jdk, folder, RunSuites.class)
        .classPath(Stream.concat(jars().stream(), others).toArray(Path[]::new))
        .classPath(
            Stream.of("lwjgl-3.3.6-natives-linux.jar", "arrow-memory-unsafe-19.0.0.jar")
                .map(LIBRARIES.resolve("handles")::resolve)
                .toArray(Path[]::new))
        .flags("--add-opens=java.base/java.nio=ALL-UNNAMED");
  }

  List<Path> jars() {
    Path folder = LIBRARIES.resolve(libraries);
    try (Stream<Path> jars = Files.list(folder)) {
      return jars.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String[] runs() {
    return new String[] {
      "Bugs,Allowances,Allowances$OneMethod,Allowances$Deliberate,ErrorPaths,Threads$InTurn,Lifecycles"
          + ",Correct,Correct$ButNotThis,Lifecycles$Forgetful,Lifecycles$OneInstance,Lifecycles$WithArguments"
          + (this == NEWEST ? ",Lifecycles$ClosedByJupiter" : "")
          + (jdk.version() >= 22 ? ",Foreign" : "")
          + " memwake.waitMillis=200",
      "Buffers,Buffers$Server,Handles memwake.waitMillis=200",
      "Handles$Initializer,Handles$OneBug",
      "Bugs$Late,Threads$Late,Buffers$Late memwake.waitMillis=600000",
      "Threads$AtOnce,Threads$Apart,Threads$Crowd" + PARALLEL,
      "Allowances$Detected junit.jupiter.extensions.autodetection.enabled=true",
      "Allowances$Suppressed memwake.suppressions=known.txt",
      "Allowances$Idle memwake.suppressions=bad.txt",
      "io.netty.buffer.OwnPackage"
    };
  }
}

package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.details;
import static dev.memwake.agent.handles.Libraries.findings;
import static dev.memwake.agent.handles.Libraries.jars;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import programs.handles.ArrowBugs;
import programs.handles.ArrowClean;

class ArrowIT {
  @TempDir Path folder;

  static Stream<Arguments> allocators() {
    Jdk oldest = Jdk.installed().get(0);
    List<String> netty =
        List.of(
            "arrow-memory-netty-buffer-patch-19.0.0",
            "arrow-memory-netty-19.0.0",
            "arrow-memory-core-19.0.0",
            "netty-buffer-4.2.9.Final",
            "netty-common-4.2.9.Final");
    return Stream.of(
        Arguments.of(oldest, List.of("arrow-memory-unsafe-14.0.2", "arrow-memory-core-14.0.2")),
        Arguments.of(
            Jdk.newest(), List.of("arrow-memory-unsafe-19.0.0", "arrow-memory-core-19.0.0")),
        Arguments.of(oldest, netty));
  }

  @ParameterizedTest
  @MethodSource("allocators")
  void eachBugIsOneFindingWhateverLiesUnderTheBuffer(Jdk jdk, List<String> allocator) {
    JsonReport report = program(jdk, allocator, ArrowBugs.class).report();

    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "leak arrow keepSlice - 20 20000",
            "leak arrow dropHuge - 1 20971520",
            "leak arrow share - 1 64",
            "zombie-call arrow allocate readAfterClose 1 32",
            "double-free arrow allocate closeAgain 1 32");
    assertThat(details(report, "share", "history").get(0))
        .containsSubsequence("retain to 2", "retainForEver", "release to 1", "main");
  }

  @ParameterizedTest
  @MethodSource("allocators")
  void slicesTransfersAndEmptyBuffersAreNoLeaks(Jdk jdk, List<String> allocator) {
    JsonReport report = program(jdk, allocator, ArrowClean.class).report();

    assertThat(report.table("findings", "kind", "message"))
        .containsExactly(
            "out-of-memory an allocation of 2,097,152 bytes failed at the limit of an Arrow allocator, which is 1.0 MiB");
    assertThat(report.rows("gaps")).isEmpty();
  }

  @Test
  void aCopyUnderANameWithNoArrowInItIsTrackedToo() throws IOException {
    Path moved = folder.resolve("moved");
    for (Path jar : jars("arrow-memory-unsafe-19.0.0", "arrow-memory-core-19.0.0")) {
      try (FileSystem zip = FileSystems.newFileSystem(jar)) {
        relocate(zip.getPath("/"), "org", moved);
      }
    }
    relocate(Product.TEST_CLASSES, "programs/handles/ArrowBugs.class", moved);

    JsonReport report =
        new Program(Jdk.newest(), folder, "programs.handles.MovedBugs")
            .agent("packages=programs")
            .flags("--add-opens=java.base/java.nio=ALL-UNNAMED")
            .classPath(moved)
            .classPath(jars("slf4j-api-2.0.17"))
            .report();

    assertThat(findings(report))
        .hasSize(5)
        .contains("leak arrow keepSlice - 20 20000", "double-free arrow allocate closeAgain 1 32");
  }

  private static void relocate(Path root, String part, Path target) throws IOException {
    try (Stream<Path> files = Files.walk(root.resolve(part))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = target.resolve(renamed(root.relativize(file).toString()));
        Files.createDirectories(copy.getParent());
        Files.writeString(copy, renamed(Files.readString(file, ISO_8859_1)), ISO_8859_1);
      }
    }
  }

  /** Each new name is as long as the old one, so a class file stays valid. */
  private static String renamed(String text) {
    return text.replaceAll("org([./])apache[./]arrow", "com$1acme$1columns")
        .replace("ArrowBugs", "MovedBugs");
  }

  private Program program(Jdk jdk, List<String> allocator, Class<?> main) {
    return new Program(jdk, folder, main)
        .agent()
        .flags("--add-opens=java.base/java.nio=ALL-UNNAMED")
        .classPath(jars(allocator.toArray(String[]::new)))
        .classPath(jars("slf4j-api-2.0.17"));
  }
}

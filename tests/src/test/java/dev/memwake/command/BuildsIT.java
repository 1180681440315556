package dev.memwake.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.memwake.testing.Artifacts;
import dev.memwake.testing.Await;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real builds of two modules, with JaCoCo, a forked compiler and a space in their path. */
class BuildsIT {
  private static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  @TempDir Path folder;
  private final Map<String, String> environment = new HashMap<>();
  private Path project;

  @BeforeEach
  void copyTheProject() throws IOException {
    project = folder.resolve("my project");
    Path original = Product.ROOT.resolve("tests/src/test/projects/modules");
    try (Stream<Path> files = Files.walk(original)) {
      for (Path file : files.toList()) {
        Files.copy(file, project.resolve(original.relativize(file)));
      }
    }
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("JAVA_TOOL_OPTIONS", QUICK_START);
    environment.put("XDG_CACHE_HOME", folder.toString());
    environment.put("GRADLE_USER_HOME", folder.resolve("gradle").toString());
  }

  @Test
  void maven() {
    Outcome outcome = check(List.of("--format=json"), "mvn", "--batch-mode", "test");

    assertThatItFindsBothLeaksInTwoJvms(outcome);
    assertThat(project.resolve("archive/target/jacoco.exec")).isNotEmptyFile();
  }

  @Test
  void gradleGetsToGreenThroughADaemonThatRecordsNothing() throws IOException {
    assumeTrue(Outcome.of(folder, "sh", "-c", "command -v gradle").status() == 0, "needs Gradle");
    Path jars =
        Artifacts.of("junit:junit:4.13.2", "org.jacoco:org.jacoco.agent:0.8.14")
            .folder()
            .resolve("lib");
    String[] build = {"gradle", "--offline", "--no-scan", "-Pjars=" + jars, "test", "--rerun"};
    try {
      Outcome first = check(List.of("--format=json", "--save=all.jfr"), build);
      assertThatItFindsBothLeaksInTwoJvms(first);
      assertThat(project.resolve("archive/build/jacoco/test.exec")).isNotEmptyFile();

      Outcome.of(project, Product.ANALYZER, "-o", "known.supp", "all.jfr");
      Outcome second = check(List.of("--suppressions=known.supp"), build);
      assertThat(second.status()).as(second.toString()).isZero();
      assertThat(Files.readAllLines(project.resolve("known.supp")))
          .filteredOn(line -> line.startsWith("leak:"))
          .containsExactly(
              "leak:site=codec.Packer.<init> source=zlib via=archive.ArchiveTest.forgetsToo",
              "leak:site=codec.Packer.<init> source=zlib via=codec.PackerTest.forgets");
    } finally {
      stopTheDaemons();
    }
  }

  /** A daemon writes to its caches for a moment after {@code --stop} has returned. */
  private void stopTheDaemons() throws IOException {
    Outcome.of(project, environment, List.of("gradle", "--stop"));
    try (Stream<Path> versions = Files.list(folder.resolve("gradle/daemon"))) {
      versions
          .filter(Files::isDirectory)
          .flatMap(version -> Stream.of(version.toFile().list()))
          .map(Pattern.compile("daemon-(\\d+)\\.out\\.log")::matcher)
          .filter(Matcher::matches)
          .flatMap(log -> ProcessHandle.of(Long.parseLong(log.group(1))).stream())
          // An orphan that nobody has reaped still counts as alive, but has no command.
          .forEach(daemon -> Await.until("Gradle's exit", () -> daemon.info().command().isEmpty()));
    }
  }

  private static void assertThatItFindsBothLeaksInTwoJvms(Outcome outcome) {
    JsonReport report = CommandIT.jsonOf(outcome);
    assertThat(report.status()).isEqualTo(1);
    assertThat(report.rows("gaps")).as(outcome.err()).isEmpty();
    assertThat(report.rows("runs")).hasSize(2);
    assertThat(report.table("findings", "site", "blocks")).containsExactly("codec.Packer.<init> 2");
    assertThat(report.rows("findings").get(0).getAsJsonArray("variants").asList())
        .map(variant -> variant.getAsJsonObject().get("test").getAsString())
        .containsExactlyInAnyOrder("codec.PackerTest.forgets", "archive.ArchiveTest.forgetsToo");
  }

  private Outcome check(List<String> options, String... build) {
    List<Object> command = new ArrayList<>(List.of(Product.ANALYZER));
    command.addAll(options);
    command.add("--");
    command.addAll(List.of(build));
    return Outcome.of(project, environment, command);
  }
}

package dev.memwake.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Artifacts;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive is all that a user needs, wherever it is unpacked. */
class ArchiveIT {
  private static final String NAME = "memwake-" + System.getProperty("memwake.version");

  private static Path home;

  private final List<Path> links = new ArrayList<>();

  @TempDir Path elsewhere;

  @BeforeAll
  static void unpack(@TempDir Path folder) throws IOException {
    Path place = Files.createDirectory(folder.resolve("my tools"));
    Outcome tar =
        Outcome.of(place, "tar", "xzf", Product.ROOT.resolve("target/" + NAME + ".tar.gz"));
    assertThat(tar.status()).as(tar.toString()).isZero();
    home = place.resolve(NAME);
  }

  @Test
  void recordsAndReportsFromAnotherFolderThroughALink() throws IOException {
    Jdk jdk = Jdk.installed().get(0);
    Outcome program =
        Outcome.of(
            elsewhere,
            jdk.tool("java"),
            "-javaagent:" + home.resolve("memwake.jar"),
            "-XX:StartFlightRecording:filename=leaks.jfr,settings=" + home.resolve("memwake.jfc"),
            "-cp",
            Product.TEST_CLASSES,
            "programs.reports.Tiles",
            "3",
            "2");
    Path link =
        Files.createSymbolicLink(elsewhere.resolve("analyzer"), home.resolve("bin/analyzer"));
    Outcome analysis =
        Outcome.of(
            elsewhere,
            Map.of("JAVA_HOME", jdk.home().toString()),
            List.of(link, "-o", "report.html", "leaks.jfr"));

    assertThat(program.status()).as(program.toString()).isZero();
    assertThat(analysis).isEqualTo(new Outcome(1, "", "1 finding: 1 leak.\n"));
    assertThat(elsewhere.resolve("report.html")).content().contains("3,200 bytes in 5 blocks");
  }

  @Test
  void completionOffersOptionsAndTheirValues() {
    assertThat(complete("--su")).containsExactly("--suppressions");
    assertThat(complete("--format", ""))
        .containsExactly("text", "json", "html", "collapsed", "pprof", "suppressions");
  }

  @Test
  void noticesNameEveryLibraryAndEveryTextIsThere() throws IOException {
    String notices = Files.readString(home.resolve("THIRD-PARTY-NOTICES.md"));

    assertThat(home.resolve("lib").toFile().list())
        .filteredOn(jar -> !jar.startsWith("memwake-"))
        .isNotEmpty()
        .allSatisfy(jar -> assertThat(notices).contains(jar.replaceAll("-[\\d.]+jar$", "-*.jar")));
    assertThat(Pattern.compile("`(licenses/.*?)`").matcher(notices).results())
        .isNotEmpty()
        .allSatisfy(text -> assertThat(home.resolve(text.group(1))).isNotEmptyFile());
    assertThat(entries(home.resolve("memwake.jar"))).contains("META-INF/LICENSE-asm.txt");
  }

  @Test
  void recorderHasAModuleNameAndAllItsSources() throws IOException {
    assertThat(ModuleFinder.of(home.resolve("memwake.jar")).find("dev.memwake")).isPresent();
    assertThat(entries(home.resolve("memwake-sources.jar")))
        .contains("dev/memwake/Block.java", "dev/memwake/ffm/TrackingArena.java");
  }

  @Test
  void javadocCoversOnlyThePublicPackages() throws IOException {
    assertThat(entries(home.resolve("memwake-javadoc.jar")))
        .filteredOn(name -> name.endsWith("/package-summary.html"))
        .map(name -> name.replace("/package-summary.html", ""))
        .containsExactlyInAnyOrder(
            "dev/memwake", "dev/memwake/event", "dev/memwake/ffm", "dev/memwake/junit");
  }

  @Test
  void zipHasTheWindowsLauncher() throws IOException {
    assertThat(entries(Product.ROOT.resolve("target/" + NAME + ".zip")))
        .contains(NAME + "/bin/analyzer.cmd", NAME + "/analyzer.jar");
    assertThat(home.resolve("bin/analyzer.cmd")).content().startsWith("@echo off\r\n");
  }

  private List<String> complete(String... words) {
    String script =
        """
        source "$0"
        COMP_WORDS=(analyzer "$@") COMP_CWORD=$# COMP_LINE="analyzer $*"
        _complete_analyzer
        printf '%s\\n' "${COMPREPLY[@]}"
        """;
    List<Object> command =
        new ArrayList<>(List.of("bash", "-c", script, home.resolve("completion/analyzer.bash")));
    command.addAll(List.of(words));
    return Outcome.of(elsewhere, Map.of(), command).out().lines().map(String::strip).toList();
  }

  private static List<String> entries(Path jar) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }

  @Test
  void aSeparateProjectChecksItsTestsAsTheManualSays() throws IOException {
    String repository = "-Dmaven.repo.local=" + repositoryWithoutMemwake();
    Artifacts.maven(
        elsewhere,
        repository,
        "org.apache.maven.plugins:maven-install-plugin:3.1.2:install-file",
        "-Dfile=" + home.resolve("memwake.jar"));
    String manual = Files.readString(home.resolve("docs/junit.md"));
    String fragment = manual.split("```xml\n", 2)[1].split("```", 2)[0];
    String jupiter =
        """
        <dependencies>
        <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
        <version>5.14.4</version></dependency>
        """;
    Files.writeString(
        elsewhere.resolve("pom.xml"),
        """
        <project><modelVersion>4.0.0</modelVersion>
        <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>17</maven.compiler.source>
        <maven.compiler.target>17</maven.compiler.target></properties>
        %s</project>
        """
            .formatted(fragment.replace("<dependencies>", jupiter)));
    Files.writeString(
        Files.createDirectories(elsewhere.resolve("src/test/java")).resolve("ShopTest.java"),
        """
        @dev.memwake.junit.MemoryChecked
        class ShopTest {
          @org.junit.jupiter.api.Test
          void testCompression() {
            new java.util.zip.Deflater();
          }
        }
        """);

    Outcome build =
        Outcome.of(elsewhere, "mvn", "--batch-mode", "--no-transfer-progress", repository, "test");

    assertThat(build.status()).isEqualTo(1);
    assertThat(build.out()).contains("leak: 1 block", "ShopTest.testCompression(ShopTest.java:5)");
  }

  /**
   * A local repository to install into. It links to the developer's for every group outside {@code
   * dev}, so that nothing is downloaded again.
   */
  private Path repositoryWithoutMemwake() throws IOException {
    Path repository = Files.createDirectory(elsewhere.resolve("repository"));
    try (var groups = Files.newDirectoryStream(Path.of(System.getProperty("localRepository")))) {
      for (Path group : groups) {
        if (!group.endsWith("dev")) {
          links.add(Files.createSymbolicLink(repository.resolve(group.getFileName()), group));
        }
      }
    }
    return repository;
  }

  /** JUnit warns of each link that leads out of a temporary folder. */
  @AfterEach
  void removeLinks() throws IOException {
    for (Path link : links) {
      Files.delete(link);
    }
  }
}

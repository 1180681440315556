package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Gcc;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.store.MMapDirectory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.crashes.ClosedIndex;
import programs.crashes.Crashes;

/** Real crashes, from the files that the JVM leaves to the line. */
@EnabledOnOs(OS.LINUX)
class CrashesIT {
  private static final String PAGES = "programs.crashes.Pages";
  private static final String CHECKSUM =
      "int Java_programs_crashes_Crashes_checksum(void *e, void *c, char *p) { return *p; }";

  @TempDir Path folder;

  @Test
  void aCrashIsAFindingWithItsLogOrWithout() throws IOException {
    JsonReport report = crash(program(Jdk.oldest()).flags("-Dpassword=hunter2"), "null");

    assertThat(report.status()).isEqualTo(1);
    assertThat(findings(report)).containsExactly("crash read read");
    assertThat(message(report)).startsWith("SIGSEGV in Unsafe_GetLong").endsWith("address 0x18");
    assertThat(stack(report, "detected")).containsPattern("Crashes.read\\(Crashes.java:\\d+\\)");
    Path log = file(".log");
    assertThat(log).content().contains("hunter2");
    assertThat(Analyzer.run("--format", "html", log).out())
        .contains("SIGSEGV")
        .doesNotContain("hunter2");

    Path moved =
        Files.move(log, Files.createDirectory(folder.resolve("logs")).resolve("crash.txt"));
    JsonReport alone = JsonReport.of(file(".jfr"));
    assertThat(findings(alone)).isEqualTo(findings(report));
    assertThat(message(alone)).contains(log.getFileName().toString());
    assertThat(message(Analyzer.json(file(".jfr"), moved))).isEqualTo(message(report));
    assertThat(Analyzer.refusal(moved)).contains("is a crash log");
  }

  @OnEveryJdk
  void aPointerOfPoisonIsNamedInCompiledCode(Jdk jdk) {
    JsonReport report = crash(program(jdk), "stale-pointer");

    // A method that was inlined is in neither the log nor JFR's stack.
    assertThat(String.join(", ", findings(report)))
        .matches("use-after-free followAStalePointerWhenHot read, crash (read|followA\\w+) \\1");
    assertThat(report.json().toString()).contains("made of the poison");
  }

  @Test
  void aCheckedAccessToAnUnmappedFileCrashesInTheProgram() throws IOException {
    JsonReport report = crash(program(Jdk.newest()), "unmapped");

    assertThat(findings(report)).containsExactly("use-after-free map read");
    assertThat(stack(report, "freed")).contains("Crashes.unmap(");
    assertThat(Files.readString(file(".log")).split("siginfo", 2)[0].split("Native frames", 2)[1])
        .doesNotContain("memwake");
  }

  @Test
  void anAddressThatIsMappedAgainIsNoFault() {
    new Program(Jdk.oldest(), folder, Crashes.class)
        .agent("quarantine=0")
        .report("again")
        .assertClean();
  }

  @OnEveryJdk
  void aJniLibraryReadsAnUnmappedFile(Jdk jdk) {
    JsonReport report =
        crash(program(jdk), "unmapped-in-c", Gcc.library(folder, CHECKSUM).toString());

    assertThat(findings(report)).containsExactly("use-after-free map callC");
    assertThat(message(report))
        .contains("at offset 64 of an 8388608-byte block after it was freed");
    assertThat(stack(report, "freed")).contains("Crashes.unmap(");
  }

  @Test
  void aJniLibraryFollowsANullPointer() {
    JsonReport report =
        crash(program(Jdk.oldest()), "null-in-c", Gcc.library(folder, CHECKSUM).toString());

    assertThat(findings(report)).containsExactly("crash callC callC");
    assertThat(message(report)).contains("Java_programs_crashes_Crashes_checksum");
  }

  @Test
  void luceneReadsAClosedMapping() throws Exception {
    assumeTrue(Jdk.oldest().version() == 17, "On later JDKs Lucene maps into arenas");
    Program program =
        withOwnFile(Jdk.oldest(), ClosedIndex.class.getName())
            .classPath(HarmlessIT.jarOf(MMapDirectory.class));
    JsonReport report = crash(program);

    assertThat(findings(report)).containsExactly("use-after-free open search");
    assertThat(stack(report, "freed")).contains("ClosedIndex.refresh(");
  }

  @Test
  void aGuardPageStopsAReadByCEvenWhenSampling() {
    JsonReport report =
        crash(withOwnFile(Jdk.newest(), PAGES, "guard=page", "sample=16k"), "c-reads-on");

    assertThat(findings(report)).containsExactly("overflow name measure");
    assertThat(message(report)).contains("0 bytes past the end of a 1048576-byte block");
  }

  @Test
  void aReleasedBlockIsInaccessible() {
    JsonReport report = crash(withOwnFile(Jdk.newest(), PAGES, "guard=page"), "view-outlives");

    assertThat(findings(report)).containsExactly("use-after-free viewOfAFreedBlock peek");
    assertThat(stack(report, "freed")).contains("Pages.drop(");
  }

  @Test
  void aCheckedAccessToAGuardPageIsOneFinding() {
    JsonReport report = crash(withOwnFile(Jdk.newest(), PAGES, "guard=page"), "unsafe-reads-on");

    assertThat(findings(report)).containsExactly("overflow readPastTheEnd readPastTheEnd");
  }

  @Test
  void pastTheLimitOnMappingsBlocksGetOrdinaryGuards() throws IOException {
    long limit = Long.parseLong(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0));
    assumeTrue(limit <= 1 << 21, "It would take too many blocks");
    JsonReport report =
        new Program(Jdk.newest(), folder, PAGES).agent("guard=page").report("" + (limit / 8 + 100));

    report.assertClean();
    assertThat(report.table("gaps", "code")).containsExactly("guard-pages");
  }

  @Test
  void guardPagesAreRefusedWithoutTheForeignApi() {
    assumeTrue(Jdk.oldest().version() < 22);
    Outcome outcome =
        new Program(Jdk.oldest(), folder, Crashes.class).agent("guard=page").run("again");

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains("JDK 22");
  }

  private Program program(Jdk jdk) {
    return withOwnFile(jdk, Crashes.class.getName());
  }

  private Program withOwnFile(Jdk jdk, String main, String... options) {
    return new Program(jdk, folder, main)
        .withoutRecording()
        .flags("-XX:-CreateCoredumpOnCrash")
        .agent(Stream.concat(Stream.of("file=run.jfr"), Stream.of(options)).toArray(String[]::new));
  }

  /** It names the file of file=, as a user would. */
  private static JsonReport crash(Program program, String... arguments) {
    Outcome outcome = program.run(arguments);
    assertThat(outcome.out()).as(outcome.toString()).contains("SIGSEGV");
    return JsonReport.of(program.recordingFile());
  }

  private Path file(String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().matches("hs_err_pid\\d+" + ending))
          .findFirst()
          .orElseThrow();
    }
  }

  static List<String> findings(JsonReport report) {
    return report.table("findings", "kind", "site", "detectedSite").stream()
        .map(row -> row.replaceAll("programs\\.\\w+\\.\\w+\\.", ""))
        .toList();
  }

  private static String message(JsonReport report) {
    return report.rows("findings").get(0).get("message").getAsString();
  }

  private static String stack(JsonReport report, String step) {
    JsonObject finding = report.rows("findings").get(0);
    return finding.get(step + "At").toString();
  }
}

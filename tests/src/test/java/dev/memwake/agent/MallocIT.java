package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.memwake.testing.Gcc;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import dev.memwake.testing.Profiler;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.load.Trivial;
import programs.process.Mallocs;

@EnabledOnOs(OS.LINUX)
class MallocIT {
  private static final String PROGRAM = Mallocs.class.getName() + ".";

  private static String library = "";

  @TempDir Path folder;

  @BeforeAll
  static void build(@TempDir Path shared) throws IOException {
    Path source = Product.ROOT.resolve("tests/src/test/resources/programs/mallocs.c");
    library = Gcc.library(shared, Files.readString(source)).toString();
  }

  @OnEveryJdk
  void whatManyCallsLeftIsALeakAndNothingIsCountedTwice(Jdk jdk) {
    JsonReport report = program(jdk).agent("malloc=on").report(library, "exit");

    assertThat(report.table("findings", "kind", "source", "site", "blocks"))
        .containsExactlyInAnyOrder(
            "leak malloc " + PROGRAM + "convert 20",
            "leak malloc " + PROGRAM + "keepSession 20",
            "leak zlib " + PROGRAM + "keepCodec 20",
            "leak unsafe " + PROGRAM + "loseUnsafeBlock 20");
    JsonObject lost = finding(report, "convert");
    assertThat(lost.get("bytes").getAsLong()).isEqualTo(100_000);
    assertThat(JsonReport.heldBy(lost)).isEmpty();
    assertThat(lost.get("allocatedThrough").toString())
        .contains("Java_programs_process_Mallocs_encode(libtest.so)");
    assertThat(JsonReport.heldBy(finding(report, "keepSession"))).contains("SESSIONS");
    assertThat(lost.get("allocatedBy").getAsString()).isEqualTo("main");
    // A deflater takes a quarter of a megabyte.
    assertThat(finding(report, "keepCodec").get("bytes").getAsLong() / 20)
        .isBetween(250_000L, 400_000L);
    assertThat(report.live())
        .contains("permanent malloc " + PROGRAM + "main 64 262144")
        .filteredOn(row -> row.contains("useCaches") || row.contains("openEngine"))
        .hasSizeGreaterThan(2)
        .allMatch(row -> row.startsWith("permanent"));
    assertThat(report.status()).isEqualTo(1);
  }

  @Test
  void inARunningProcessALeakIsGrowthAndACachesTurnoverIsNot() {
    program(Jdk.newest()).agent("malloc=on").run(library, "grow");
    assertThat(JsonReport.of(folder.resolve("dump.jfr")).findings())
        .containsExactly("growth malloc " + PROGRAM + "convert 260 1300000");
  }

  @Test
  void samplingEstimatesTheSize() {
    JsonReport report =
        program(Jdk.newest()).agent("malloc=on", "sample=128k").report(library, "sample");
    JsonObject leak = finding(report, "leakMuch");
    assertThat(leak.get("estimated").getAsBoolean()).isTrue();
    assertThat(leak.get("bytes").getAsLong()).isBetween(10_000_000L, 30_000_000L);
  }

  @Test
  void aFreeThatTheProfilerCannotSeeIsNoLeakAndHidesNone() {
    JsonReport report =
        program(Jdk.newest())
            .agent("malloc=on")
            .flags("-XX:NativeMemoryTracking=summary")
            .report(library, "unseen");

    assertThat(report.findings()).containsExactly("leak malloc " + PROGRAM + "convert 40 200000");
    assertThat(report.table("live", "site", "bytes"))
        .filteredOn(row -> row.contains("freePastTheProfiler"))
        .isNotEmpty()
        .allMatch(row -> Long.parseLong(row.split(" ")[1]) < 100_000);
  }

  @OnEveryJdk
  void forksDeepStacksAndVeryManyBlocksFitASmallHeap(Jdk jdk) {
    JsonReport report =
        program(jdk)
            .agent("malloc=on")
            .flags("-Xmx32m", "-XX:+ExitOnOutOfMemoryError")
            .report(library, "strain");

    assertThat(report.table("findings", "kind", "site"))
        .containsExactly("leak " + PROGRAM + "loseMany");
    JsonObject leak = finding(report, "loseMany");
    assertThat(leak.get("estimated").getAsBoolean()).isTrue();
    assertThat(leak.get("blocks").getAsLong()).isBetween(150_000L, 250_000L);
    assertThat(report.live()).contains("permanent malloc " + PROGRAM + "main 64 262144");
    assertThat(report.table("gaps", "code"))
        .contains("malloc-thinned")
        .doesNotContain("malloc-unread");
  }

  @Test
  void aFloodRaisesNoAlarmAndItsScratchFilesAreBoundedAndRemoved() throws IOException {
    // The program makes some 45 MB of events, and a file is full at 16.
    Outcome outcome = program(Jdk.newest()).agent("malloc=on").flags("-Xmx64m").run(library, "");

    assertThat(outcome.status()).as(outcome.toString()).isZero();
    assertThat(JsonReport.of(folder.resolve("run.jfr")).findings()).isEmpty();
    assertThat(Long.parseLong(outcome.out().strip())).isBetween(1L, 40L << 20);
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files).noneMatch(file -> file.getFileName().toString().startsWith("memwake-"));
    }
  }

  @Test
  void itNeedsNoNativeAccessOfTheProgramsAndAddsNothingToAnEmptyReport() {
    List<String> command =
        new ArrayList<>(
            new Program(Jdk.newest(), folder, Trivial.class).agent("malloc=on").command());
    command.remove("--enable-native-access=ALL-UNNAMED");

    assertThat(Outcome.of(folder, Map.of(), command).err()).isEmpty();
    JsonReport report = JsonReport.of(folder.resolve("run.jfr"));
    assertThat(report.table("live", "source")).doesNotContain("malloc", "thread", "class-loader");
    assertThat(report.status()).isZero();
  }

  @Test
  void onAnotherPlatformThereIsOneLineAndAGap() {
    assertSwitchedOff("it needs Linux on x64 or arm64", "-Dos.arch=riscv64");
  }

  @Test
  void soThereIsWithAnUnusableFolder() throws IOException {
    Path odd = Files.createDirectory(folder.resolve("a,b"));
    assertSwitchedOff("it cannot use the folder", "-Djava.io.tmpdir=" + odd);
  }

  @Test
  void soThereIsBesideAnotherProfiler() throws IOException {
    String platform = System.getProperty("os.arch").equals("amd64") ? "linux-x64" : "linux-arm64";
    Path other = folder.resolve("libasyncProfiler.so");
    try (FileSystem jar = FileSystems.newFileSystem(Profiler.JAR)) {
      Files.copy(jar.getPath(platform, "libasyncProfiler.so"), other);
    }
    assertSwitchedOff("another profiler is loaded", "-agentpath:" + other);
  }

  private void assertSwitchedOff(String reason, String flag) {
    Outcome outcome =
        new Program(Jdk.newest(), folder, Trivial.class).flags(flag).agent("malloc=on").run();

    assertThat(outcome.status()).isZero();
    assertThat(outcome.err()).hasLineCount(1).contains(reason);
    JsonReport report = JsonReport.of(folder.resolve("run.jfr"));
    assertThat(report.table("gaps", "code")).containsExactly("source-off:malloc");
    assertThat(report.status()).isEqualTo(3);
  }

  private Program program(Jdk jdk) {
    return new Program(jdk, folder, Mallocs.class);
  }

  private static JsonObject finding(JsonReport report, String method) {
    return report.rows("findings").stream()
        .filter(row -> row.get("site").getAsString().equals(PROGRAM + method))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No " + method + " in " + report.findings()));
  }
}

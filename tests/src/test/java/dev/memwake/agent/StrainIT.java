package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import dev.memwake.testing.Gcc;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.harm.Strain;

/** The agent gives up, and says so, before the program feels it. */
class StrainIT {
  @TempDir Path folder;

  @OnEveryJdk
  void aReleaseNeedsNoHeapAndLeavesNoFalseLeak(Jdk jdk) {
    JsonReport report = program(jdk).flags("-Xmx32m", "-XX:+UseSerialGC").report("full-heap");

    assertThat(report.findings()).isEmpty();
  }

  @Test
  void theLedgerLeavesTheProgramItsHeap() {
    JsonReport report = program(Jdk.oldest()).flags("-Xmx64m").report("crowded-heap");

    assertThat(report.findings()).isEmpty();
    assertThat(report.table("gaps", "code")).containsExactly("ledger-full");
  }

  @Test
  void aHeapThatIsTooSmallToShareIsLeftAlone() {
    Outcome outcome = program(Jdk.oldest()).flags("-Xmx8m").withoutRecording().run("idle");

    assertThat(outcome.out()).isEqualToIgnoringNewLines("done");
    assertThat(outcome.err()).hasLineCount(1).contains("the heap is too small");
  }

  @Test
  void aSecurityManagerSwitchesTheAgentOff() {
    assumeTrue(Jdk.oldest().version() < 24, "Later JDKs have no security manager");

    Outcome outcome = program(Jdk.oldest()).flags("-Djava.security.manager").run("idle");

    assertThat(outcome.out()).isEqualToIgnoringNewLines("done");
    assertThat(outcome.err()).containsOnlyOnce("memwake:").contains("security manager");
  }

  @Test
  void aRecordingThatStopsAsTheProgramExitsIsWritten() {
    program(Jdk.oldest()).withoutRecording().report("late-stop").assertClean();
  }

  @OnEveryJdk
  void aShutdownHookMayWaitForTheRecording(Jdk jdk) {
    JsonReport report = program(jdk).report("hook-waits");

    report.assertClean();
    assertThat(report.table("gaps", "code")).containsExactly("shutdown-hook");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void pagesThatTheProgramNeverTouchedStayUntouched() {
    program(Jdk.newest()).report("large").assertClean();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void nativeCodeMayFreeASampledBlock() {
    Path library =
        Gcc.library(
            folder,
            "void Java_programs_harm_Strain_consume(void *e, void *c, void *p) { free(p); }");

    new Program(Jdk.oldest(), folder, Strain.class)
        .agent("sample=1k")
        .report("jni-free", library.toString())
        .assertClean();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void blockEventsStopBeforeTheRepositorysDiskIsFull() throws IOException {
    Files.createDirectory(folder.resolve("small"));
    List<String> command =
        new ArrayList<>(
            List.of(
                "unshare",
                "-rm",
                "sh",
                "-c",
                "mount -t tmpfs -o size=48m none small && exec \"$@\"",
                "sh"));
    assumeTrue(
        Outcome.of(folder, Map.of(), command).status() == 0,
        "A small disk needs a mount namespace");
    Program program =
        program(Jdk.newest())
            .flags("-Dmemwake.stacks=all", "-XX:FlightRecorderOptions:repository=small");
    command.addAll(program.command("flood"));

    Outcome outcome = Outcome.of(folder, Map.of(), command);

    assertThat(outcome.status()).as(outcome.toString()).isZero();
    assertThat(JsonReport.of(program.recordingFile()).table("gaps", "code")).contains("disk-low");
  }

  @Test
  void thousandsOfStacksMakeASmallRecordingThatStillHasEachWhole() throws IOException {
    Program program = program(Jdk.newest());

    JsonObject row = program.report("many-stacks").rows("live").get(0);

    assertThat(Files.size(program.recordingFile())).isLessThan(25 << 20);
    assertThat(row.get("blocks").getAsInt()).isEqualTo(27_000);
    assertThat(row.getAsJsonArray("stacks"))
        .hasSize(8192)
        .allMatch(
            share -> share.getAsJsonObject().get("allocatedAt").toString().contains(".main("));
  }

  @OnEveryJdk
  void aStreamWhoseSinkFailsIsNoBugOfTheProgram(Jdk jdk) {
    program(jdk).report("broken-sink").assertClean();
  }

  @Test
  void aSourceWhoseHooksMatchButAreBypassedIsAGap() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", "programs.harm.Unweaver");
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    new JarOutputStream(Files.newOutputStream(folder.resolve("other.jar")), manifest).close();

    JsonReport report = program(Jdk.newest()).flags("-javaagent:other.jar").report("idle");

    assertThat(report.table("gaps", "message"))
        .containsExactlyInAnyOrder(
            "The source 'zlib' is switched off: on this JDK its hooks do not see a block's birth",
            "The source 'mapping' is switched off: on this JDK its hooks do not see a block's release");
    assertThat(report.status()).isEqualTo(3);
  }

  private Program program(Jdk jdk) {
    return new Program(jdk, folder, Strain.class).agent();
  }
}

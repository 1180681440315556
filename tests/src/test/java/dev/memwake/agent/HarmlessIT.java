package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import dev.memwake.testing.Program;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.store.MMapDirectory;
import org.jacoco.agent.rt.RT;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.memory.Cleaners;
import programs.memory.ComingAndGoing;
import programs.memory.Endings;
import programs.memory.Search;
import programs.memory.Workload;

/** A correct program does the same with the agent as without, whatever else is in its JVM. */
class HarmlessIT {
  @TempDir Path folder;

  @OnEveryJdk
  void withTheJdksOwnClassesVerified(Jdk jdk) {
    assertUnchanged(jdk, Workload.class, "-Xverify:all", "-XX:TieredStopAtLevel=4");
  }

  @OnEveryJdk
  void withJacocoNativeMemoryTrackingAndPageAlignment(Jdk jdk) throws URISyntaxException {
    assertUnchanged(
        jdk,
        Workload.class,
        "-javaagent:" + jarOf(RT.class) + "=output=none",
        "-XX:NativeMemoryTracking=summary",
        "-Dsun.nio.PageAlignDirectMemory=true");
  }

  @OnEveryJdk
  void withLucene(Jdk jdk) throws URISyntaxException {
    Path lucene = jarOf(MMapDirectory.class);
    Outcome plain = new Program(jdk, folder, Search.class).classPath(lucene).run();
    Program watched = new Program(jdk, folder, Search.class).classPath(lucene).agent();

    assertThat(plain.out()).as(plain.err()).hasLineCount(60);
    assertThat(watched.run().out()).isEqualTo(plain.out());
    JsonReport.of(watched.recordingFile()).assertClean();
    Outcome origins = Outcome.of(folder, jdk.tool("jfr"), "print", "--events", "Origin", "run.jfr");
    assertThat(origins.out()).contains("source = \"mapping\"");
  }

  /** One would let ZGC put off the program's cleaners. */
  @Test
  void aRecordingBringsNoFinalizerIntoTheJvm() {
    Jdk oldest = Jdk.installed().get(0);
    assumeTrue(oldest.version() == 17, "Only JDK 17 is known to have one");
    Program program =
        new Program(oldest, folder, Cleaners.class).flags("-XX:+UseZGC", "-Xlog:gc+ref");

    assertThat(program.agent().run().out())
        .contains("Final: 0 encountered")
        .doesNotContainPattern("Final: [1-9]");
  }

  @OnEveryJdk
  void whileRecordingsComeAndGo(Jdk jdk) {
    Program program = new Program(jdk, folder, ComingAndGoing.class).withoutRecording().agent();

    assertThat(program.report().findings())
        .containsExactly("leak unsafe programs.memory.ComingAndGoing.leak 20 10000");
  }

  @OnEveryJdk
  void loadedTwiceOnTheModulePath(Jdk jdk) throws IOException {
    Files.writeString(folder.resolve("module-info.java"), "module app { requires dev.memwake; }");
    Files.writeString(
        folder.resolve("Main.java"),
        """
        package app;
        public class Main {
          static Object kept;
          public static void main(String[] args) {
            kept = java.nio.ByteBuffer.allocateDirect(7);
            dev.memwake.TrackingAllocator.create().malloc(8);
          }
        }
        """);
    Outcome.of(
        folder,
        jdk.tool("javac"),
        "-p",
        Product.RECORDER,
        "-d",
        "app",
        "module-info.java",
        "Main.java");
    String agent = "-javaagent:" + Product.RECORDER;
    Outcome outcome =
        Outcome.of(
            folder,
            jdk.tool("java"),
            agent,
            agent,
            "-XX:StartFlightRecording:filename=run.jfr",
            "-p",
            "app" + File.pathSeparator + Product.RECORDER,
            "-m",
            "app/app.Main");

    assertThat(outcome.err()).isEmpty();
    assertThat(JsonReport.of(folder.resolve("run.jfr")).live())
        .contains(
            "reachable direct-buffer app.Main.main 1 7", "leaked allocator app.Main.main 1 8");
  }

  @OnEveryJdk
  void aJdkClassOfAnotherShapeIsLeftAloneAndIsAGap(Jdk jdk) throws IOException {
    Path source = Files.createDirectories(folder.resolve("source/sun/misc")).resolve("Unsafe.java");
    Files.writeString(source, "package sun.misc; public class Unsafe { static Unsafe theUnsafe; }");
    Outcome.of(
        folder, jdk.tool("javac"), "--patch-module=jdk.unsupported=source", "-d", "patch", source);
    Program program =
        new Program(jdk, folder, Endings.class)
            .agent()
            .flags("--patch-module=jdk.unsupported=patch");

    assertThat(program.run("load").err())
        .hasLineCount(1)
        .contains("'unsafe-access' is switched off");
    assertThat(JsonReport.of(program.recordingFile()).status()).isEqualTo(3);
  }

  private void assertUnchanged(Jdk jdk, Class<?> main, String... flags) {
    Outcome plain = new Program(jdk, folder, main).flags(flags).run();
    Program watched = new Program(jdk, folder, main).flags(flags).agent();

    assertThat(plain.status()).as(plain.err()).isZero();
    Outcome outcome = watched.run();
    assertThat(outcome.out()).isEqualTo(plain.out());
    assertThat(outcome.err())
        .hasLineCount((int) plain.err().lines().count())
        .doesNotContainIgnoringCase("memwake:");
    // It asks for more memory than there is, to show that this fails as it does without the agent.
    JsonReport report = JsonReport.of(watched.recordingFile());
    assertThat(report.table("findings", "kind", "site"))
        .containsExactly("out-of-memory " + main.getName() + ".main");
    assertThat(report.rows("gaps")).isEmpty();
  }

  static Path jarOf(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}

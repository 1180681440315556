package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.findings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Artifacts;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.OnFfmJdks;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.handles.JdkHandles;

/** Each shipped description on the real library. A bug runs on one JDK, and its twin on another. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class ShippedIT {
  private static final String[] LIBRARIES = {
    "com.github.luben:zstd-jni:1.5.7-6",
    "com.aayushatharva.brotli4j:brotli4j:1.18.0",
    "org.xerial:sqlite-jdbc:3.50.3.0",
    "org.duckdb:duckdb_jdbc:1.4.4.0",
    "org.lmdbjava:lmdbjava:0.9.1",
    "com.microsoft.onnxruntime:onnxruntime:1.20.0",
    "org.bytedeco:javacpp:1.5.10",
    "org.bytedeco:javacpp:1.5.10:linux-x86_64",
    "io.netty:netty-handler:4.2.21.Final",
    "io.netty:netty-tcnative-boringssl-static:2.0.74.Final:linux-x86_64",
    "com.ververica:forstjni:0.1.8",
    "org.lwjgl:lwjgl:3.3.6:natives-linux",
    "org.lwjgl:lwjgl-stb:3.3.6",
    "org.lwjgl:lwjgl-stb:3.3.6:natives-linux"
  };

  private final Jdk oldest = Jdk.installed().get(0);

  @TempDir Path folder;

  @Test
  void eachBugInACodecOrADatabaseIsOneFinding() {
    assertThat(findings(program(oldest, "handles.Storage").report("buggy")))
        .containsExactlyInAnyOrder(
            "leak zstd unpack - 3 -",
            "leak zstd dropContext - 1 -",
            "leak zstd dropBufferStream - 1 -",
            "zombie-call zstd openStream readAfterClose 1 -",
            "leak zstd dropDictionary - 1 -",
            "leak duckdb dropAppender - 20 -",
            "leak brotli dropEncoder - 1 -",
            "leak brotli dropDecoder - 1 -",
            "leak sqlite dropStatement - 20 -",
            "leak sqlite dropConnection - 1 -",
            "leak duckdb dropStatement - 20 -",
            "leak duckdb dropConnection - 1 -",
            "leak lmdb openEnvironment - 1 -",
            "leak lmdb dropCursor - 1 -",
            "leak lmdb dropTransaction - 1 -");
  }

  @Test
  void poolsCachesAndWhatAParentClosesAreClean() {
    JsonReport report = program(Jdk.newest(), "handles.Storage").report("clean");

    report.assertClean();
    assertThat(report.live())
        .contains(
            "pool zstd handles.ZstdUsage.clean 3 -",
            "pool sqlite handles.JdbcUsage.cached 4 -",
            "pool duckdb handles.JdbcUsage.cached 4 -");
  }

  /** Its contexts have another release, and from JDK 22 on it calls C through the foreign API. */
  @OnEveryJdk
  void zstd16IsKnownToo(Jdk jdk) {
    Program program =
        Artifacts.of("com.github.luben:zstd-jni:1.6.0-3")
            .program(jdk, folder, "handles.ZstdAlone")
            .agent();

    program.report("clean").assertClean();
    assertThat(findings(program.report("buggy")))
        .containsExactlyInAnyOrder(
            "leak zstd unpack - 3 -",
            "leak zstd dropContext - 1 -",
            "leak zstd dropBufferStream - 1 -",
            "zombie-call zstd openStream readAfterClose 1 -",
            "leak zstd dropDictionary - 1 -");
  }

  @Test
  void whatAnOldReleaseDoesNotGuardOrCloseIsSeen() {
    Artifacts old =
        Artifacts.of(
            "com.github.luben:zstd-jni:1.5.0-4",
            "org.duckdb:duckdb_jdbc:0.9.2",
            "org.lmdbjava:lmdbjava:0.8.2",
            "com.microsoft.onnxruntime:onnxruntime:1.16.3");
    JsonReport report = program(old, oldest, "handles.OldReleases").agent("onError=throw").report();

    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "zombie-call lmdb outliveEnvironment advance 1 -",
            "double-free onnx closeTensorTwice closeTensorTwice 1 40",
            "leak duckdb leaveStatementToConnection - 1 -",
            "leak zstd dropStream - 1 -");
    assertThat(Libraries.details(report, "outliveEnvironment", "method"))
        .containsExactly("org.lmdbjava.Cursor.next");
  }

  @Test
  void eachBugInAnEngineIsOneFinding() {
    assertThat(findings(program(Jdk.newest(), "handles.Engines").report("buggy")))
        .containsExactlyInAnyOrder(
            "leak onnx openSession - 1 -",
            "leak onnx makeInput - 2 80",
            "leak onnx dropResult - 2 80",
            "leak javacpp dropPointer - 4 1600",
            "leak javacpp retainPastTheScope - 1 64",
            "leak openssl makeEngine - 3 -",
            "leak openssl dropContext - 1 -",
            "leak rocksdb dropBatch - 1 -",
            "leak rocksdb describe - 1 -",
            "leak lwjgl blankImage - 1 256");
  }

  @Test
  void scopesCountsSingletonsAndWhatCFreesAreClean() {
    program(oldest, "handles.Engines").report("clean").assertClean();
  }

  @Test
  void findsDirectoryStreamsAndJpegCodecsThatAreLeftOpen() {
    JsonReport report = new Program(oldest, folder, JdkHandles.class).agent().report("buggy");

    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "leak directory countEntries - 2 -",
            "leak directory stopWalking - 1 -",
            "leak imageio dropReader - 1 -",
            "leak imageio dropWriter - 1 -");
    assertThat(report.rows("gaps")).isEmpty();
  }

  @Test
  void whatTheJdkClosesOrBorrowsIsClean() {
    new Program(Jdk.newest(), folder, JdkHandles.class).agent().report().assertClean();
  }

  @OnFfmJdks
  void aBlockLastGivenToAFunctionThatMayFreeItIsOnlyPossiblyLeaked(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, "programs.handles.GivenToC").agent().report();

    assertThat(findings(report)).containsExactly("leak malloc node - 1 64");
    assertThat(report.live())
        .contains("possibly-leaked malloc programs.handles.GivenToC.node 2 128");
  }

  private Program program(Jdk jdk, String main) {
    return program(Artifacts.of(LIBRARIES), jdk, main).agent();
  }

  private Program program(Artifacts libraries, Jdk jdk, String main) {
    return libraries
        .program(jdk, folder, main)
        .flags(
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "-Dorg.bytedeco.javacpp.cachedir=" + folder);
  }
}

package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.findings;
import static dev.memwake.agent.handles.Libraries.jars;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import programs.handles.LwjglBugs;
import programs.handles.LwjglClean;

@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class LwjglIT {
  @TempDir Path folder;

  static Stream<Arguments> versions() {
    return Stream.of(
        Arguments.of(Jdk.installed().get(0), "3.3.6"), Arguments.of(Jdk.newest(), "3.4.3"));
  }

  @ParameterizedTest
  @MethodSource("versions")
  void findsLeaksAndSurvivesBadFrees(Jdk jdk, String version) {
    assertThat(findings(program(jdk, version, LwjglBugs.class).report()))
        .containsExactlyInAnyOrder(
            "leak lwjgl leakFloats - 2 200",
            "leak lwjgl leakGrown - 1 500",
            "leak lwjgl leakAligned - 1 128",
            "leak lwjgl leakStruct - 1 24",
            "double-free lwjgl allocate freeAgain 1 40",
            "double-free lwjgl allocateToGrow growAfterFree 1 50",
            "invalid-free lwjgl freeASlice freeASlice 1 70",
            "invalid-free direct-buffer createDirect freeWhatTheCollectorOwns 1 60");
  }

  @ParameterizedTest
  @MethodSource("versions")
  void aCleanProgramIsCleanToLwjglsDebugAllocatorToo(Jdk jdk, String version) {
    Program program =
        program(jdk, version, LwjglClean.class).flags("-Dorg.lwjgl.util.DebugAllocator=true");

    Outcome outcome = program.run();

    assertThat(outcome.status()).as(outcome.toString()).isZero();
    assertThat(outcome.out() + outcome.err()).doesNotContain("leaked");
    JsonReport.of(program.recordingFile()).assertClean();
  }

  private Program program(Jdk jdk, String version, Class<?> main) {
    return new Program(jdk, folder, main)
        .agent()
        .classPath(jars("lwjgl-" + version, "lwjgl-" + version + "-natives-linux"));
  }
}

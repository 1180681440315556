package dev.memwake.agent.handles;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnknownShapeIT {
  private static final List<String> STRANGERS =
      List.of(
          "com.sun.jna.Native",
          "org.lwjgl.system.MemoryUtil",
          "org.apache.arrow.memory.BufferLedger");

  @TempDir Path folder;

  @Test
  void aLibraryOfAnotherShapeIsLeftUntouchedAndIsAGap() throws Exception {
    StringBuilder main = new StringBuilder();
    for (String name : STRANGERS) {
      int dot = name.lastIndexOf('.');
      compile(
          name.substring(dot + 1),
          "package %s; public class %s { public static native long malloc(long size); }"
              .formatted(name.substring(0, dot), name.substring(dot + 1)));
      main.append(
          "System.out.println(java.util.List.of(" + name + ".class.getDeclaredMethods()));");
    }
    compile("Main", "public class Main { public static void main(String[] a) {" + main + "} }");
    Program program = new Program(Jdk.newest(), folder, "Main").agent().classPath(folder);

    Outcome outcome = program.run();

    assertThat(outcome.out().lines())
        .containsExactlyElementsOf(
            STRANGERS.stream()
                .map(name -> "[public static native long " + name + ".malloc(long)]")
                .toList());
    JsonReport report = JsonReport.of(program.recordingFile());
    assertThat(report.table("gaps", "code"))
        .containsExactlyInAnyOrder("source-off:jna", "source-off:lwjgl", "source-off:arrow");
    assertThat(report.status()).isEqualTo(3);
  }

  private void compile(String name, String code) throws Exception {
    String file = Files.writeString(folder.resolve(name + ".java"), code).toString();
    String out = folder.toString();
    String[] arguments = {"-proc:none", "--release", "17", "-cp", out, "-d", out, file};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
  }
}

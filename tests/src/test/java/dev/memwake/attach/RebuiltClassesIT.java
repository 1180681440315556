package dev.memwake.attach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class RebuiltClassesIT {
  @TempDir Path folder;

  @OnEveryJdk
  void anAttachGoesByTheLoadedClassAndNotByItsFile(Jdk jdk) throws IOException {
    build("int code = 7654321;", "Object page = java.nio.ByteBuffer.allocateDirect(5);");
    try (var till = new Running(folder, List.of(jdk.tool("java") + "", "-cp", ".", "Till"))) {
      build("Object code;", "");

      JsonReport report = Analyzer.json("--pid", till.pid(), "--duration=1ms");

      assertThat(report.rows("live"))
          .map(JsonReport::heldBy)
          .contains("static Till.sale -> Till$Sale.page", "static Till.lines -> Till$Line.buffer");
      till.finish();
    }
  }

  /** One class changes the type of a field, and the other only loses a field. */
  private void build(String ofLine, String ofSale) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Till.java"),
            """
            public class Till {
              static class Line { %s Object buffer = java.nio.ByteBuffer.allocateDirect(3); }
              static class Sale { %s }
              static Line lines = new Line();
              static Sale sale = new Sale();

              public static void main(String[] args) throws Exception {
                System.out.println("ready");
                System.in.read();
              }
            }
            """
                .formatted(ofLine, ofSale));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "--release", "17", "-proc:none", source.toString()))
        .isZero();
  }
}

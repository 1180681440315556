package dev.memwake.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  @TempDir Path folder;

  @OnEveryJdk
  void theDemoShowsItsBugsWithFileAndLine(Jdk jdk) {
    Outcome demo =
        Outcome.of(
            folder,
            Map.of("JAVA_HOME", jdk.home().toString()),
            List.of(Product.ROOT.resolve("bin/demo")));

    assertThat(demo.status()).as(demo.toString()).isZero();
    assertThat(demo.err()).hasLineCount(1).startsWith("memwake: overflow of a block");
    assertThat(demo.out())
        .containsPattern("demo.FourBugs.overflow\\(FourBugs.java:\\d+\\)")
        .containsPattern("demo.Names.terminate\\(Names.java:\\d+\\)")
        .contains("static demo.Thumbnails.CACHE");
    assertThat(folder.toFile().list()).containsExactly("leaks.jfr");
    assertThat(JsonReport.of(folder.resolve("leaks.jfr")).findings())
        .containsExactlyInAnyOrder(
            "leak allocator demo.FourBugs.leak 1 4",
            "overflow allocator demo.FourBugs.overflow 1 4",
            "underflow allocator demo.FourBugs.underflow 1 4",
            "zombie-call object demo.FourBugs.callZombie 1 -");
  }
}

package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.findings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnFfmJdks;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.handles.JnaMapper;

@EnabledOnOs(OS.LINUX)
class MmapIT {
  @TempDir Path folder;

  @OnFfmJdks
  void followsTrimmedMovedAndLostMappings(Jdk jdk) {
    Program program = new Program(jdk, folder, "programs.handles.Mapper").agent();

    JsonReport clean = program.report();
    clean.assertClean();
    assertThat(clean.table("live", "source")).doesNotContain("mmap");
    assertThat(findings(program.report("buggy")))
        .containsExactlyInAnyOrder(
            "leak mmap region - 2 131072", "use-after-free mmap scratch advise 1 65536");
  }

  @Test
  void followsThemThroughJna() {
    JsonReport report =
        new Program(Jdk.oldest(), folder, JnaMapper.class)
            .agent()
            .flags("-Djna.tmpdir=" + folder)
            .classPath(Libraries.jars("jna-5.19.1"))
            .report();

    assertThat(findings(report)).containsExactly("leak mmap region - 2 131072");
  }
}

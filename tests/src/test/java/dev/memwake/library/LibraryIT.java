package dev.memwake.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import programs.library.LibraryUse;

class LibraryIT {
  private static final String SITE = "programs.library.LibraryUse.bugs";

  @TempDir Path folder;

  @OnEveryJdk
  void aBlockFreedInAShutdownHookIsNoLeak(Jdk jdk) {
    new Program(jdk, folder, LibraryUse.class).report("hook").assertClean();
    new Program(jdk, folder, LibraryUse.class).report("hook", "and System.exit").assertClean();
  }

  @OnEveryJdk
  void theAgentCountsTheLibrarysBlocksOnce(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, LibraryUse.class).agent().report("bugs");

    assertThat(report.findings())
        .containsExactlyInAnyOrder(
            "double-free allocator " + SITE + " 1 5",
            "leak allocator " + SITE + " 1 6",
            "leak object " + SITE + " 1 -");
  }

  @OnEveryJdk
  void twoCopiesOfTheLibraryShareARecording(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, LibraryUse.class).report("twice");

    assertThat(report.findings())
        .containsExactlyInAnyOrder(
            "double-free allocator " + SITE + " 2 10",
            "leak allocator " + SITE + " 2 12",
            "leak object " + SITE + " 2 -");
  }

  @OnEveryJdk
  void itNeedsNoFlagNoFlightRecorderAndNoUnsafeOnNewJdks(Jdk jdk) {
    String modules = jdk.version() < 22 ? "java.base,jdk.unsupported" : "java.base";
    Program program =
        new Program(jdk, folder, LibraryUse.class)
            .withoutRecording()
            .flags("--limit-modules=" + modules);
    List<String> command = new ArrayList<>(program.command("bugs"));
    command.removeIf(flag -> flag.startsWith("--enable-native-access"));

    assertThat(Outcome.of(folder, Map.of(), command))
        .isEqualTo(new Outcome(0, "double-free" + System.lineSeparator(), ""));
  }
}

package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.details;
import static dev.memwake.agent.handles.Libraries.findings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;
import programs.handles.RocksBugs;
import programs.handles.RocksClean;
import programs.handles.RocksCrash;

class RocksDbIT {
  @TempDir Path folder;

  @OnEveryJdk
  void findsLeaksAndStopsCallsOnClosedObjectsBeforeNativeCode(Jdk jdk) throws Exception {
    JsonReport report = program(jdk, RocksBugs.class).agent("onError=throw").report();

    assertFindsTheBugs(report);
  }

  @Test
  void rocksDbsOwnAssertionsHideNothing() throws Exception {
    Program program = program(Jdk.newest(), RocksBugs.class).flags("-ea");

    assertFindsTheBugs(program.agent("onError=throw").report());
  }

  @OnEveryJdk
  void whatIsLentHandedOverOrClosedByItsDatabaseIsNoLeak(Jdk jdk) throws Exception {
    program(jdk, RocksClean.class).agent().report().assertClean();
  }

  @OnEveryJdk
  void theCallThatCrashesTheJvmIsInItsEmergencyRecording(Jdk jdk) throws Exception {
    Outcome crash =
        program(jdk, RocksCrash.class).agent().flags("-XX:-CreateCoredumpOnCrash").run();

    assertThat(crash.out()).contains("A fatal error has been detected");
    try (var recordings = Files.newDirectoryStream(folder, "hs_err_pid*.jfr")) {
      assertThat(findings(JsonReport.of(recordings.iterator().next())))
          .containsExactly(
              "zombie-call rocksdb makeKey measure 1 -", "crash jvm measure measure 0 0");
    }
  }

  private static void assertFindsTheBugs(JsonReport report) {
    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "leak rocksdb leakIterator - 3 -",
            "leak rocksdb leakBatch - 1 -",
            "leak rocksdb leakSlice - 1 -",
            "leak rocksdb leakLoadedOptions - 1 -",
            "zombie-call rocksdb closeTransactionLate finish 1 -",
            "leak rocksdb closeSnapshotInsteadOfReleasingIt - 1 -",
            "leak rocksdb scanPastTheEnd main 1 -",
            "zombie-call rocksdb scan seek 1 -",
            "zombie-call rocksdb readOptions read 1 -",
            "zombie-call rocksdb open seek 1 -",
            "double-free rocksdb snapshot releaseAgain 1 -");
    assertThat(details(report, "scan", "method")).containsExactly("seekToFirst");
    assertThat(details(report, "readOptions", "method")).containsExactly("org.rocksdb.RocksDB.get");
  }

  /** The jar is too large to be worth a copy. */
  private Program program(Jdk jdk, Class<?> main) throws Exception {
    Path jar = Path.of(RocksDB.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    return new Program(jdk, folder, main).classPath(jar);
  }
}

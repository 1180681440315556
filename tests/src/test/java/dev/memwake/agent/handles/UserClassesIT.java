package dev.memwake.agent.handles;

import static dev.memwake.agent.handles.Libraries.details;
import static dev.memwake.agent.handles.Libraries.findings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.handles.LeaseBugs;
import programs.handles.LeaseClean;

class UserClassesIT {
  private static final String ZOMBIES =
      "zombies=programs.handles.Leases$Lease:programs.handles.Leases.Cursor"
          + ":*.Socket:programs.handles.Leases$Pool*";

  @TempDir Path folder;

  @OnEveryJdk
  void findsLeaksAndLateCallsInSubclassesAndThroughInheritedMethods(Jdk jdk) {
    JsonReport report = new Program(jdk, folder, LeaseBugs.class).agent(ZOMBIES).report();

    assertThat(findings(report))
        .containsExactlyInAnyOrder(
            "leak object leakLease - 2 -",
            "leak object leakStream - 1 -",
            "zombie-call object makeGrandchild renew 1 -",
            "zombie-call object makeLease getThroughBridge 1 -",
            "zombie-call object makeSocket callInherited 1 -",
            "zombie-call object callThroughAnotherInstance"
                + " programs.handles.Leases$Lease.writeTo 1 -",
            "zombie-call object makeRows callDefault 1 -");
    assertThat(details(report, "makeLease", "method")).containsExactly("get");
    assertThat(report.rows("gaps")).isEmpty();
  }

  @OnEveryJdk
  void aCorrectProgramSeesNoChangeAndRaisesNoAlarm(Jdk jdk) {
    Outcome alone = new Program(jdk, folder, LeaseClean.class).withoutRecording().run();
    Program tracked = new Program(jdk, folder, LeaseClean.class).agent(ZOMBIES, "onError=throw");

    assertThat(alone.status()).as(alone.toString()).isZero();
    assertThat(tracked.run()).isEqualTo(alone);
    JsonReport.of(tracked.recordingFile()).assertClean();
  }

  @Test
  void aPatternThatMatchedNothingIsAGap() {
    String patterns = "zombies=*.Socket:com.acme.Typo:*.PoolSettings";

    JsonReport report =
        new Program(Jdk.newest(), folder, LeaseClean.class).agent(patterns).report();

    assertThat(report.table("gaps", "code"))
        .containsExactlyInAnyOrder("no-match:com.acme.Typo", "no-match:*.PoolSettings");
    assertThat(report.status()).isEqualTo(3);
  }
}

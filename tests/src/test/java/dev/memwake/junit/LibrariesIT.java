package dev.memwake.junit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class LibrariesIT {
  private static final String PASS = "SUCCESSFUL";
  private static final String FAIL = "FAILED";

  @OnEveryJupiter
  void nettysPoolAndALateReleaseAreNoLeaks(Jupiter jupiter) {
    jupiter
        .results()
        .assertPassed("Buffers", "Buffers/growsAndReleases", "Buffers/Late/releasesOnTheEventLoop");
  }

  @OnEveryJupiter
  void eachBugWithANettyBufferFails(Jupiter jupiter) {
    Results results = jupiter.results();
    results
        .assertFailed("Buffers/retainsOnceTooOften")
        .containsSubsequence("leak: 1 block (48 bytes)", "history", "retain", "release");
    results.assertFailed("Buffers/swallowsACallAfterRelease").contains("zombie-call: getByte()");
    results
        .assertFailed("Buffers/writesThroughAStaleView")
        .contains("use-after-free: 1 byte written at offset 2");
  }

  @OnEveryJupiter
  void aRefusalIsNoFailureIfItIsTheExceptionThatTheTestAsserts(Jupiter jupiter) {
    jupiter.results().assertPassed("Buffers/assertsItsRefusals");
    jupiter
        .results()
        .assertFailed("Buffers/assertsAnotherExceptionWhileOneIsSwallowed")
        .contains("double-free:");
  }

  @OnEveryJupiter
  void whatAnInitializerLosesFailsTheClassAndNoTest(Jupiter jupiter) {
    jupiter
        .results()
        .assertFailed("Handles/Initializer")
        .contains("Inflater", "(zlib)", "<clinit>");
    assertThat(jupiter.results().runsOf("Handles/Initializer/innocent"))
        .containsExactly(PASS, PASS);
  }

  @OnEveryJupiter
  void aRunEndsWithItsFailuresBySite(Jupiter jupiter) {
    assertThat(jupiter.results().outcome().err())
        .containsPattern(
            "memwake: 4 failures from 2 sites:\n"
                + "  leak of java.util.zip.Inflater at \\S+OneBug.drops\\(Handles.java:\\d+\\) \\(zlib\\)\n"
                + "    in \\S+OneBug.drops repetition 1 of 3 and 2 other tests\n"
                + "  leak of .*<clinit>");
  }

  @OnEveryJupiter
  void aTestInNettysOwnPackageIsItsOwnSite(Jupiter jupiter) {
    jupiter
        .results()
        .assertFailed("io.netty.buffer.OwnPackage/dropsABuffer")
        .containsOnlyOnce("leak:")
        .contains(
            "(netty)\n  allocated by \"main\" at\n    io.netty.buffer.OwnPackage.dropsABuffer(");
  }

  @OnEveryJupiter
  void whatAnOpenChannelHoldsIsJudgedWhenItsClassEnds(Jupiter jupiter) {
    Results results = jupiter.results();
    results.assertPassed(
        "Buffers/Server/sendsHalfAFrame", "Buffers/Server/queuesABufferThatItHasRetained");
    // A collection may come first, and then the buffer is said to have been dropped.
    results.assertFailed("Buffers/Server").containsOnlyOnce("leak:").containsPattern("33.byte");
  }

  @OnEveryJupiter
  void anInflaterMayBeKeptButNotDropped(Jupiter jupiter) {
    jupiter.results().assertFailed("Handles/dropsAnInflater").contains("leak:", "dropsAnInflater(");
    jupiter.results().assertPassed("Handles", "Handles/keepsAnInflaterForReuse");
  }

  @OnEveryJupiter
  void theirAllocationsCanBeFailed(Jupiter jupiter) {
    Results results = jupiter.results();
    assertThat(results.runsOf("Buffers/losesTheHeader")).containsExactly(PASS, FAIL, PASS);
    assertThat(results.runsOf("Handles/jna")).containsExactly(PASS, PASS, FAIL, PASS);
    assertThat(results.runsOf("Handles/arrow")).containsExactly(PASS, PASS);
    assertThat(results.outcome().out()).containsOnlyOnce("arrow threw its own exception");
  }

  @OnEveryJupiter
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void lwjglsAllocationsCanBeFailed(Jupiter jupiter) {
    assertThat(jupiter.results().runsOf("Handles/lwjgl")).containsExactly(PASS, FAIL, PASS);
  }
}

package dev.memwake.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.Test;

class VerdictsOnTestsIT {
  @OnEveryJupiter
  void soundTestsPass(Jupiter jupiter) {
    jupiter
        .results()
        .assertPassed(
            "Bugs",
            "Bugs/freesAll",
            "Bugs/leaksNothingAfterALeak",
            "Bugs/leavesMemoryToTheJdk",
            "Bugs/Late/leavesMemoryToItsOwnCleaner");
  }

  @OnEveryJupiter
  void aLeakFailsWithItsCountAndOnlyTheUsersFrames(Jupiter jupiter) {
    jupiter
        .results()
        .assertFailed("Bugs/leaks")
        .matches(
            "dev.memwake.MemoryError: leak: 3 blocks \\(96 bytes\\) "
                + "still live at the end of the test \\(allocator\\)\n"
                + "  allocated by \"main\" at\n"
                + "    programs.junit.Bugs.leaks\\(Bugs.java:\\d+\\)\n"
                + "  held by nothing: it is lost");
    jupiter.results().assertLeaked("Bugs/leaksUnsafe", 24);
    jupiter
        .results()
        .assertFailed("Bugs/leaksAnObject")
        .contains("leak: 1 block of programs.junit.Bugs", "end of the test (object)");
  }

  @OnEveryJupiter
  void aSwallowedErrorFailsTheTest(Jupiter jupiter) {
    jupiter
        .results()
        .assertFailed("Bugs/swallowsADoubleFree")
        .containsSubsequence("double-free:", "freed again by", "freed by", "allocated by");
    jupiter.results().assertFailed("Bugs/swallowsAZombieCall").contains("zombie-call: next()");
  }

  @OnEveryJupiter
  void damageThatNoFreeWouldFindFailsTheTest(Jupiter jupiter) {
    jupiter
        .results()
        .assertFailed("Bugs/overflowsAndLeaks")
        .contains("overflow: 1 byte written 0 bytes past the end of a 13-byte block", "leak: 1 ");
    jupiter
        .results()
        .assertFailed("Bugs/writesAfterFree")
        .contains("use-after-free: 1 byte written at offset 3 of a 16-byte block");
  }

  @OnEveryJupiter
  void aTestThatFailedKeepsItsOwnFailure(Jupiter jupiter) {
    Results results = jupiter.results();
    results.assertFailed("Bugs/failsAndLeaks").endsWith("its own");
    assertThat(results.of("Bugs/failsAndLeaks").suppressed())
        .singleElement()
        .asString()
        .contains("leak: 1 block (5 bytes)");
    results.assertFailed("Bugs/letsTheErrorThrough").contains("double-free:");
    assertThat(results.of("Bugs/letsTheErrorThrough").suppressed()).isEmpty();
    assertThat(results.of("Bugs/isAborted").status()).isEqualTo("ABORTED");
  }

  @Test
  void arenasAndMallocAreCheckedAsAtExit() {
    assumeTrue(Jupiter.NEWEST.jdk.version() >= 22);
    Results results = Jupiter.NEWEST.results();
    results.assertLeaked("Foreign/leavesAnArenaOpen", 40);
    results.assertLeaked("Foreign/leaksInAVirtualThread", 41);
    results.assertPassed("Foreign/usesArenasThatNeedNoClosing", "Foreign/mayHandItsBlockToC");
  }
}

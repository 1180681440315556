package dev.memwake.junit;

import static org.assertj.core.api.Assertions.assertThat;

class AttributionIT {
  @OnEveryJupiter
  void aTestThatRunsAloneOwnsEveryThread(Jupiter jupiter) {
    Results results = jupiter.results();
    results.assertPassed("Threads/InTurn", "Threads/InTurn/firstStartsThePool");
    results.assertLeaked("Threads/InTurn/leaksInThePool", 2);
    results.assertLeaked("Threads/InTurn/leaksInItsOwnThread", 3);
    results.assertLeaked("Threads/InTurn/leaksUnderATimeout", 4);
    results.assertLeaked("Threads/Apart/leaksInAPool", 16);
  }

  @OnEveryJupiter
  void aLateReleaseIsAwaitedAndNoLonger(Jupiter jupiter) {
    jupiter.results().assertPassed("Threads/Late/releasesLate");
  }

  @OnEveryJupiter
  void aParallelTestFailsForWhatIsSurelyItsOwn(Jupiter jupiter) {
    Results results = jupiter.results();
    results.assertLeaked("Threads/AtOnce/leaks", 11);
    results.assertLeaked("Threads/AtOnce/leaksInItsOwnThread", 12);
    results.assertFailed("Threads/AtOnce/leaksInThePoolWithItsAllocator").contains("14-byte");
    assertThat(results.failuresIn("Threads/Crowd"))
        .containsExactlyInAnyOrder(
            "/leaksEveryFiftieth/#50",
            "/leaksEveryFiftieth/#100",
            "/leaksEveryFiftieth/#150",
            "/leaksEveryFiftieth/#200");
  }

  @OnEveryJupiter
  void aSharedPoolsLeakIsToldButFailsNoParallelTest(Jupiter jupiter) {
    Results results = jupiter.results();
    results.assertPassed(
        "Threads/AtOnce", "Threads/AtOnce/startsThePool", "Threads/AtOnce/isNotChecked");
    assertThat(results.outcome().err())
        .containsSubsequence("no test was failed", "(13 bytes)", "leaksInThePool");
  }
}

package dev.memwake.junit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LifecycleIT {
  @OnEveryJupiter
  void whatIsSetUpMayBeTornDown(Jupiter jupiter) {
    jupiter.results().assertPassed("Lifecycles", "Lifecycles/sound", "Lifecycles/OneInstance");
    assertThat(jupiter.results().runsOf("Lifecycles/OneInstance/test"))
        .containsExactly("SUCCESSFUL", "SUCCESSFUL");
  }

  @Test
  void aFieldThatJupiterClosesIsNoLeak() {
    Jupiter.NEWEST.results().assertPassed("Lifecycles/ClosedByJupiter/test");
  }

  @OnEveryJupiter
  void whatIsNotTornDownFailsTheTestOrTheClassThatSetItUp(Jupiter jupiter) {
    jupiter
        .results()
        .assertFailed("Lifecycles/Forgetful/test")
        .contains("(20 bytes)", "(30 bytes)")
        .doesNotContain("(10 bytes)");
    jupiter.results().assertLeaked("Lifecycles/Forgetful", 10);
  }

  @OnEveryJupiter
  void aClassOwnsItsArgumentsButNotWhatAnotherExtensionShares(Jupiter jupiter) {
    jupiter
        .results()
        .assertFailed("Lifecycles/WithArguments")
        .contains("(45 bytes)", "(50 bytes)")
        .doesNotContain("(40 bytes)", "SharedResource");
    assertThat(jupiter.results().runsOf("Lifecycles/WithArguments/test"))
        .containsExactly("SUCCESSFUL", "SUCCESSFUL", "SUCCESSFUL");
  }

  @OnEveryJupiter
  void eachNestedInvocationAndDynamicTestHasItsOwnVerdict(Jupiter jupiter) {
    assertThat(jupiter.results().failuresIn("Lifecycles/Inner"))
        .containsExactlyInAnyOrder("/parameterized/#2", "/dynamic/#2");
    jupiter
        .results()
        .assertPassed("Lifecycles/Inner/parameterized/#3", "Lifecycles/Inner/dynamic/#3");
  }

  @OnEveryJupiter
  void eachTestThatMisusesASharedBlockFails(Jupiter jupiter) {
    assertThat(jupiter.results().runsOf("Lifecycles/callsTheSameZombie"))
        .containsExactly("FAILED", "FAILED");
  }

  @OnEveryJupiter
  void whatJupiterOrAnotherExtensionClosesIsNoLeak(Jupiter jupiter) {
    Results results = jupiter.results();

    results.assertPassed(
        "Correct",
        "Correct/borrowsFromAnEarlierExtension",
        "Correct/borrowsFromItsArgument",
        "Correct/borrowsFromItsArgument/#1",
        "Correct/isGivenAnAllocator/#1");
    assertThat(results.of("Correct/isAbortedByJunit4").status()).isEqualTo("ABORTED");
  }

  @OnEveryJupiter
  void oneFieldMayKeepABlockUnlessItIsTheTestsOwn(Jupiter jupiter) {
    jupiter.results().assertPassed("Correct/buildsATableOnFirstUse");
    jupiter
        .results()
        .assertFailed("Correct/ButNotThis/leavesABlockInItsInstance")
        .endsWith(
            "held by\n    the instance of the test\n    -> programs.junit.Correct$ButNotThis.scratch");
  }
}

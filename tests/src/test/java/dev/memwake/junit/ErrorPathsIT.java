package dev.memwake.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.Test;

class ErrorPathsIT {
  private static final String PASS = "SUCCESSFUL";
  private static final String FAIL = "FAILED";

  @OnEveryJupiter
  void eachAllocationOfTheMethodFailsInTurn(Jupiter jupiter) {
    assertThat(jupiter.results().runsOf("ErrorPaths/careful")).containsExactly(PASS, PASS, PASS);
  }

  @OnEveryJupiter
  void theRunThatLeaksNamesTheAllocationThatFailed(Jupiter jupiter) {
    Results results = jupiter.results();
    assertThat(results.runsOf("ErrorPaths/careless")).containsExactly(PASS, PASS, FAIL, PASS, PASS);
    results
        .assertFailed("ErrorPaths/careless/#3")
        .containsSubsequence(
            "leak: 1 block (2 bytes)", "after allocation 3 failed at", "careless(");
  }

  @OnEveryJupiter
  void theLastRunMustPassAsATest(Jupiter jupiter) {
    assertThat(jupiter.results().runsOf("ErrorPaths/wrongWhenNothingFails"))
        .containsExactly(PASS, FAIL);
  }

  @OnEveryJupiter
  void pathsThatWentUntriedAreNotGreen(Jupiter jupiter) {
    Results results = jupiter.results();
    assertThat(results.runsOf("ErrorPaths/tooLong")).containsExactly(PASS, PASS, FAIL);
    results.assertFailed("ErrorPaths/tooLong/#3").contains("more than 2 native allocations");
    assertThat(results.runsOf("ErrorPaths/allocatesNothing")).containsExactly("ABORTED");
  }

  @OnEveryJupiter
  void theJdksSourcesFailAsTheyReallyDo(Jupiter jupiter) {
    Results results = jupiter.results();
    assertThat(results.runsOf("ErrorPaths/ofTheJdk")).hasSize(7).containsOnly(PASS);
    assertThat(results.outcome().out())
        .contains(
            "thrown: [OutOfMemoryError, OutOfMemoryError, OutOfMemoryError, IOException, OutOfMemoryError, OutOfMemoryError]");
  }

  @Test
  void aFailedReallocKeepsItsBlock() {
    assumeTrue(Jupiter.NEWEST.jdk.version() >= 22);
    Results results = Jupiter.NEWEST.results();
    assertThat(results.runsOf("Foreign/losesTheBlockThatReallocKept"))
        .containsExactly(PASS, PASS, PASS, FAIL, PASS);
    results.assertLeaked("Foreign/losesTheBlockThatReallocKept/#4", 2);
  }
}

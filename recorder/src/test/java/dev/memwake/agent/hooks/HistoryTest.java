package dev.memwake.agent.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stacks;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private final Trace at = new Trace("loop", new Stacks(1, Packages.NONE).capture());
  private final History history = new History();

  @Test
  void anUneventfulLifeHasNone() {
    assertThat(history.describe()).isNull();
  }

  @Test
  void eachStepIsOneLineOldestFirst() {
    history.counted("retain", 2, at);
    history.touched("two\nlines", at);
    history.counted("release", 1, at);

    assertThat(lines(history))
        .containsExactly(
            "retain to 2 by \"loop\" at here",
            "touch \"two lines\" by \"loop\" at here",
            "release to 1 by \"loop\" at here");
  }

  @Test
  void aLongLifeKeepsItsEndsAndCountsItsMiddle() {
    int middle = 1000;
    int steps = History.FIRST_KEPT + middle + History.LAST_KEPT;
    for (int step = 1; step <= steps; step++) {
      history.counted(step == 500 ? "release" : "retain", step, at);
    }

    assertThat(lines(history))
        .hasSize(History.FIRST_KEPT + 3 + History.LAST_KEPT)
        .startsWith("retain to 1 by \"loop\" at here")
        .containsSequence(
            "... 1000 more, with", "... 999 x retain at here", "... 1 x release at here")
        .endsWith("retain to " + steps + " by \"loop\" at here");
  }

  private static List<String> lines(History history) {
    return History.describe(List.of(history), stack -> "here").lines().toList();
  }
}

package dev.memwake.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.internal.stack.Stacks;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A suite of any length leaves the ledger no larger than its live blocks and its sites need. */
class FinishedScopesTest {
  private static final Nature MALLOC = Nature.memory("malloc", Standing.FOREIGN);

  private final Ledger ledger = new Ledger(new Stacks(100));
  private final Scopes scopes = ledger.scopes();
  private final Scope run = scopes.openRun();

  @Test
  void theirOriginsGoWithTheirLastBlock() {
    List<Entry> outliving = new ArrayList<>();
    for (int test = 0; test < 1000; test++) {
      Scope scope = scopes.open(run);
      Entry entry = bornIn(scope);
      ledger.admit(entry);
      if (test % 100 == 0) {
        outliving.add(entry);
      } else {
        ledger.release(entry, ledger.here());
      }
      scopes.close(scope);
    }
    assertThat(ledger.origins().all()).hasSize(outliving.size() + 1);
    assertThat(new Habits(ledger.origins().all()).mayFreeUnseen(outliving.get(0).origin()))
        .as("that the site frees its blocks is not forgotten")
        .isFalse();

    outliving.forEach(entry -> ledger.release(entry, ledger.here()));
    assertThat(ledger.origins().all()).hasSize(1);
  }

  @Test
  void aBlockThatIsBornAsItsTestEndsIsStillCounted() {
    Scope scope = scopes.open(run);
    Entry entry = bornIn(scope);
    scopes.close(scope);
    ledger.admit(entry);
    assertThat(ledger.origins().takeCensus().tallies())
        .map(Origin.Tally::bytes)
        .containsExactly(8L);

    ledger.release(entry, ledger.here());
    assertThat(ledger.origins().all()).allMatch(origin -> origin.scope() == null);
  }

  private Entry bornIn(Scope scope) {
    try (Scopes.Stay stay = scopes.enter(scope)) {
      return new Entry(ledger.birth(MALLOC, 8), 0);
    }
  }
}

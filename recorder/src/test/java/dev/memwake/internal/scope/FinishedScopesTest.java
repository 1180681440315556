package dev.memwake.internal.scope;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stacks;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A suite of any length leaves the ledger no larger than its live blocks and its sites need. */
class FinishedScopesTest {
  private static final BlockType MALLOC = BlockType.memory("malloc", Ownership.PROGRAM_OR_C);

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.NONE));
  private final Scopes scopes = new Scopes(ledger);
  private final Scope run = scopes.openRun();

  FinishedScopesTest() {
    ledger.attributeTo(scopes);
  }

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
    assertThat(ledger.origins().all()).hasSize(outliving.size());

    outliving.forEach(entry -> ledger.release(entry, ledger.here()));
    assertThat(ledger.origins().all()).isEmpty();
  }

  @Test
  void aBlockThatIsBornAsItsTestEndsIsStillCounted() {
    Scope scope = scopes.open(run);
    Entry entry = bornIn(scope);
    scopes.close(scope);
    ledger.admit(entry);
    assertThat(ledger.origins().takeCensus().tallies())
        .filteredOn(tally -> !tally.live().isEmpty())
        .map(tally -> tally.live().bytes())
        .containsExactly(8.0);

    ledger.release(entry, ledger.here());
    assertThat(ledger.origins().all()).isEmpty();
  }

  @Test
  void aBlockThatIsCollectedAfterItsTestFailsTheClassOnlyIfThatTookItOn() {
    Scope ofClass = scopes.open(run);
    List<Entry> left = new ArrayList<>();
    for (int test = 0; test < 2; test++) {
      Scope scope = scopes.open(ofClass);
      left.add(bornIn(scope));
      ledger.admit(left.get(test));
      scopes.close(scope);
    }
    ofClass.inherit(List.of(left.get(0).origin()));

    left.forEach(entry -> ledger.reportLeak(entry, Cause.COLLECTED, null, HeldBy.NOTHING));

    assertThat(ofClass.faults().values()).map(Fault::entry).containsExactly(left.get(0));
  }

  private Entry bornIn(Scope scope) {
    try (Scopes.Stay stay = scopes.enter(scope)) {
      return new Entry(ledger.birth(MALLOC, 8), 0);
    }
  }
}

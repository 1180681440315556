package dev.memwake.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.stack.Stacks;
import dev.memwake.internal.verdict.BoundedWait;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LedgerTest {
  private static final BlockType BUFFER = BlockType.memory("test", Ownership.GC);

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.NONE));

  /** With no recording, nothing else would ever empty the queue of collected owners. */
  @Test
  void birthsNoticeTheOwnersThatWereCollected() {
    Entry first = admit(new Object());

    BoundedWait.until(
        () -> {
          System.gc();
          admit(this);
          return first.origin().fate() == Fate.OWNER_COLLECTED;
        },
        Duration.ofSeconds(20));

    assertThat(first.origin().fate()).isEqualTo(Fate.OWNER_COLLECTED);
  }

  @Test
  void aFrozenLedgerKeepsItsTotalsAndStillNotesReleases() {
    Entry entry = admit(this);

    ledger.freeze();
    ledger.release(entry, ledger.here());
    admit(this);

    assertThat(entry.isLive()).isFalse();
    assertThat(ledger.origins().takeCensus().tallies())
        .map(tally -> tally.live().blocks())
        .containsExactly(1.0);
  }

  private Entry admit(Object owner) {
    Entry entry = new Entry(ledger.birth(BUFFER, 8), 0);
    ledger.admit(entry);
    ledger.watch(entry, owner);
    return entry;
  }
}

package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Heat;
import org.jspecify.annotations.Nullable;

/**
 * Watches the blocks of a hot origin for signs of a leak, so that their line gets whole stacks
 * again and the next leak shows its caller. The origin's monitor guards it.
 */
final class Stragglers {
  /** In births of any origin, as block ids count them. */
  private static final long FIRST_PATIENCE = 1 << 10;

  private static final long MOST_PATIENCE = 1 << 22;

  /** Patience is halved after this many times itself in which no block has needed it. */
  private static final int SPANS_BEFORE_HALVING = 8;

  private final Heat heat;
  private long patienceSetAt;
  private long birthsSinceRise;
  private long patience = FIRST_PATIENCE;
  private long live;
  private long mostLive = 1;

  /** The oldest block that is not yet known to have stayed. */
  private @Nullable Entry oldest;

  private boolean overdue;

  Stragglers(Heat heat) {
    this.heat = heat;
  }

  void added(Entry entry) {
    birthsSinceRise++;
    if (++live > mostLive) {
      mostLive *= 2;
      heat.noteRise(birthsSinceRise);
      birthsSinceRise = 0;
    }
    if (entry.id() - patienceSetAt > SPANS_BEFORE_HALVING * patience) {
      patience = Math.max(FIRST_PATIENCE, patience / 2);
      patienceSetAt = entry.id();
    }
    if (oldest == null || (overdue && !heat.isCold())) {
      oldest = entry;
      overdue = false;
    } else if (!overdue && entry.id() - oldest.id() > patience) {
      overdue = true;
      patienceSetAt = entry.id();
      heat.suspect();
    }
  }

  /** Call it while the entry is still linked to the next. */
  void removed(Entry entry) {
    live--;
    if (entry == oldest) {
      oldest = entry.newer;
      if (overdue) {
        // It was only slow, as others from this line will be.
        overdue = false;
        patience = Math.min(4 * patience, MOST_PATIENCE);
        heat.clearSuspicion();
      }
    }
  }
}

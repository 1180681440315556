package dev.memwake.internal.hot;

/**
 * Watches a list of blocks that have no whole stacks for signs of a leak, so that their line is
 * walked again and the next leak shows its caller. Blocks are known by their ids, which count the
 * births of all lines. The caller must guard it with a lock.
 *
 * <p>A library's line has the blocks of many sites, and one site's turnover says nothing of
 * another's. So it may go without walks only for a few blocks at a time, and only for short lives.
 */
public final class Stragglers {
  /** In place of an id. */
  public static final long NONE = 0;

  private static final long FIRST_PATIENCE = 1 << 10;
  private static final long MOST_PATIENCE = 1 << 22;
  private static final long MOST_PATIENCE_IN_A_LIBRARY = 1 << 13;

  /** Half of the fewest that make a pile, so that most blocks of any pile have their site. */
  private static final int MOST_IN_A_LIBRARY = 8;

  /** Patience is halved after this many times itself in which no block has needed it. */
  private static final int SPANS_BEFORE_HALVING = 8;

  private static final int COUNTED_TOGETHER = 512;

  private final Heat heat;

  private long patienceSetAt;
  private long births;
  private long birthsAtRise;
  private long patience = FIRST_PATIENCE;
  private long live;
  private long mostLive = 1;

  /** Older blocks have outlasted a suspicion, and are known to stay. */
  private long watchedFrom;

  private long watched;
  private long oldestWatched = NONE;
  private boolean overdue;

  /** What the line gave for this list's suspicion, while it has one. */
  private long suspicion = NONE;

  public Stragglers(Heat heat) {
    this.heat = heat;
  }

  public void added(long id) {
    if (++births % COUNTED_TOGETHER == 0) {
      heat.countSpared(COUNTED_TOGETHER);
    }
    if (++live > mostLive) {
      mostLive *= 2;
      heat.noteRise(births - birthsAtRise);
      birthsAtRise = births;
    }
    if (id - patienceSetAt > SPANS_BEFORE_HALVING * patience) {
      patience = Math.max(FIRST_PATIENCE, patience / 2);
      patienceSetAt = id;
    }
    if (suspicion != NONE && !heat.stillHas(suspicion)) {
      suspicion = NONE;
      overdue = false;
      watchedFrom = id;
      watched = 0;
      oldestWatched = NONE;
    }
    watched++;
    if (oldestWatched == NONE) {
      oldestWatched = id;
    } else if (!overdue && id - oldestWatched > patience) {
      overdue = true;
      patienceSetAt = id;
    }
    if (suspicion == NONE && isSuspect()) {
      suspicion = heat.suspect();
    }
  }

  /** The second id is that of the next newer block in the list. */
  public void removed(long id, long next) {
    live--;
    if (id >= watchedFrom && watched > 0) {
      watched--;
    }
    if (id == oldestWatched) {
      oldestWatched = next;
      if (overdue) {
        // It was only slow, as others from this line will be.
        overdue = false;
        patience =
            Math.min(4 * patience, heat.isInLibrary() ? MOST_PATIENCE_IN_A_LIBRARY : MOST_PATIENCE);
      }
    }
    if (suspicion != NONE && !isSuspect()) {
      heat.clear(suspicion);
      suspicion = NONE;
    }
  }

  private boolean isSuspect() {
    return overdue || (watched >= MOST_IN_A_LIBRARY && heat.isInLibrary());
  }
}

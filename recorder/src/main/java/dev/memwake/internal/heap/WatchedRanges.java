package dev.memwake.internal.heap;

/**
 * A coarse map of the address space, which tells the check at each access how much it must do. It
 * may name more addresses than it was given.
 *
 * <p>It is read with no lock. A stale value loses one check, and volatile fields would slow every
 * access.
 */
public final class WatchedRanges {
  /** Nothing here is the recorder's. */
  public static final int PLAIN = 0;

  /** An access of one word could meet a guard or poison, and its bytes tell whether it does. */
  public static final int PATTERNED = 1;

  /**
   * From this level up, the bytes cannot tell: they are inaccessible, are not all poison though
   * their block is freed, or have been spoilt by a bad write. Each such range adds this much.
   */
  public static final int WATCHED = 2;

  private static final int GRANULE_SHIFT = 16;
  private static final int GRANULES = 1 << 15;

  private final char[] levels = new char[GRANULES];

  WatchedRanges() {}

  public int levelAt(long address) {
    return levels[slotOf(address >>> GRANULE_SHIFT)];
  }

  /** Counts a range in as watched, with a change of one, or out again. */
  public synchronized void count(long low, long high, int change) {
    long first = low >>> GRANULE_SHIFT;
    long last = Math.min((high - 1) >>> GRANULE_SHIFT, first + GRANULES - 1);
    for (long granule = first; granule <= last; granule++) {
      levels[slotOf(granule)] += (char) (WATCHED * change);
    }
  }

  void notePatterns(long low, long high) {
    for (long granule = (low - Long.BYTES) >>> GRANULE_SHIFT;
        granule <= high >>> GRANULE_SHIFT;
        granule++) {
      if ((levels[slotOf(granule)] & PATTERNED) == 0) {
        synchronized (this) {
          levels[slotOf(granule)] |= (char) PATTERNED;
        }
      }
    }
  }

  private int slotOf(long granule) {
    return (int) granule & (levels.length - 1);
  }
}

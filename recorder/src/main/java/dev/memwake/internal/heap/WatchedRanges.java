package dev.memwake.internal.heap;

/**
 * A coarse map of the address space, for the checks at each access. It may name more addresses than
 * it was given.
 *
 * <p>It is read with no lock. A stale value loses one check, and volatile fields would slow every
 * access.
 */
public final class WatchedRanges {
  private static final int GRANULE_SHIFT = 16;
  private static final int GRANULES = 1 << 15;

  private final short[] blocksByGranule = new short[GRANULES];
  private final boolean[] patterned = new boolean[GRANULES];
  private int blocks;

  /**
   * Whether the bytes here cannot tell a bad access: they are inaccessible, are not all poison
   * though their block is freed, or have been spoilt by a bad write.
   */
  public boolean contain(long address) {
    return blocks != 0 && blocksByGranule[slotOf(address >>> GRANULE_SHIFT)] != 0;
  }

  /** Whether an access of one word could meet a guard or poison. Others need not be probed. */
  public boolean mayHavePattern(long address) {
    return patterned[slotOf(address >>> GRANULE_SHIFT)];
  }

  /** Counts a range in, with a change of one, or out again. */
  public synchronized void count(long low, long high, int change) {
    long first = low >>> GRANULE_SHIFT;
    long last = Math.min((high - 1) >>> GRANULE_SHIFT, first + GRANULES - 1);
    for (long granule = first; granule <= last; granule++) {
      blocksByGranule[slotOf(granule)] += (short) change;
    }
    blocks += change;
  }

  void notePatterns(long low, long high) {
    for (long granule = (low - Long.BYTES) >>> GRANULE_SHIFT;
        granule <= high >>> GRANULE_SHIFT;
        granule++) {
      // A write would take the cache line from every other thread.
      if (!patterned[slotOf(granule)]) {
        patterned[slotOf(granule)] = true;
      }
    }
  }

  private static int slotOf(long granule) {
    return (int) granule & (GRANULES - 1);
  }
}

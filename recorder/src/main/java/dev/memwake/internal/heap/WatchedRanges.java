package dev.memwake.internal.heap;

/**
 * The addresses where the bytes themselves cannot tell a bad access: a large freed block that is
 * not all poison, and a block whose patterns a bad write has spoilt. It may name a few others too.
 */
public final class WatchedRanges {
  private static final int GRANULE_SHIFT = 16;
  private static final int GRANULES = 1 << 15;

  // Read with no lock. A stale value loses one check, and volatile fields would slow every access.
  private final short[] blocksByGranule = new short[GRANULES];
  private int blocks;

  WatchedRanges() {}

  public boolean contain(long address) {
    return blocks != 0 && blocksByGranule[(int) (address >>> GRANULE_SHIFT) & (GRANULES - 1)] != 0;
  }

  /** Counts a range in, with a change of one, or out again. */
  synchronized void count(long low, long high, int change) {
    long first = low >>> GRANULE_SHIFT;
    long last = Math.min((high - 1) >>> GRANULE_SHIFT, first + GRANULES - 1);
    for (long granule = first; granule <= last; granule++) {
      blocksByGranule[(int) granule & (GRANULES - 1)] += (short) change;
    }
    blocks += change;
  }
}

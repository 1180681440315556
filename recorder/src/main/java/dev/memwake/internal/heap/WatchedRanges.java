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

  /** Small, so that a watched block slows few accesses to the live ones beside it. */
  private static final int PAGE_SHIFT = 12;

  /**
   * Patterns are noted for this many pages at once, so that a small table's checks are all alike.
   */
  private static final int PATTERNED_TOGETHER = 16;

  /** About a millisecond of look-ups. */
  private static final int PROBES = 1 << 13;

  private static final int MOST_PAGES = 1 << 19;
  private static final int HEAP_PER_PAGE = 512;

  private final char[] levels =
      new char
          [(int)
              Long.highestOneBit(
                  Math.min(MOST_PAGES, Runtime.getRuntime().maxMemory() / HEAP_PER_PAGE))];

  /** So many accesses are looked up whatever their level. A race only changes how many. */
  private int probes;

  WatchedRanges() {}

  /** Has the next few thousand accesses looked up, to learn which blocks are in use. */
  public void startProbing() {
    probes = PROBES;
  }

  public boolean isProbing() {
    return probes > 0;
  }

  /** Returns whether this access is one of those. */
  public boolean takeProbe() {
    return probes > 0 && probes-- > 0;
  }

  public int levelAt(long address) {
    return levels[slotOf(address >>> PAGE_SHIFT)];
  }

  /** Counts a range in as watched, with a change of one, or out again. */
  public synchronized void count(long low, long high, int change) {
    long first = low >>> PAGE_SHIFT;
    int pages = (int) Math.min(((high - 1) >>> PAGE_SHIFT) - first + 1, levels.length);
    int from = slotOf(first);
    int wrapped = Math.max(0, from + pages - levels.length);
    add(from, from + pages - wrapped, WATCHED * change);
    add(0, wrapped, WATCHED * change);
  }

  void notePatterns(long low, long high) {
    long first = ((low - Long.BYTES) >>> PAGE_SHIFT) & -PATTERNED_TOGETHER;
    for (long page = first; page <= high >>> PAGE_SHIFT; page += PATTERNED_TOGETHER) {
      if ((levels[slotOf(page)] & PATTERNED) == 0) {
        markPatterned(slotOf(page));
      }
    }
  }

  private synchronized void markPatterned(int from) {
    for (int slot = from; slot < from + PATTERNED_TOGETHER; slot++) {
      levels[slot] |= (char) PATTERNED;
    }
  }

  private void add(int from, int to, int amount) {
    for (int slot = from; slot < to; slot++) {
      levels[slot] += (char) amount;
    }
  }

  private int slotOf(long page) {
    return (int) page & (levels.length - 1);
  }
}

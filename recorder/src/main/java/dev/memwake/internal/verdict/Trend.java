package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.OriginStats;
import java.util.List;

/**
 * What the births, releases and use of a site's blocks show of those that one holder still has. It
 * is the one rule for piles, whatever the holder is.
 */
enum Trend {
  /** They come from all through the site's life, while siblings were released or time went by. */
  PILING_UP,
  /** They are as many, and as old, as the coming and going of their siblings explains. */
  TURNING_OVER,
  /** They are the newest, but releases have stopped, and far more are live than ever were. */
  STALLED,
  /** They stopped being made, and went on being used. */
  CAPACITY,
  /** One burst, and then the end. */
  UNKNOWN;

  /** Up to this many prove nothing by their number. */
  static final int FEW = 16;

  /** A site's life is cut in this many parts, as in the "surviving generations" of a profiler. */
  private static final int GENERATIONS = 8;

  private static final int GENERATIONS_IN_A_PILE = 3;
  private static final int TICKS_IN_A_PILE = 4;

  /** For each block that comes and goes, a cache may keep this many hot ones, or a load peak. */
  private static final int KEPT_PER_PASSING = 8;

  /** Calls in a tight loop cannot be told apart, so this many of C's blocks count as many calls. */
  private static final int BLOCKS_OF_MANY_CALLS = 100;

  static Trend of(List<Entry> survivors, OriginStats site) {
    boolean usualCount = survivors.size() <= KEPT_PER_PASSING * site.usualLevel();
    // A sibling may have lived long for reasons of its own, so each excuses only a few.
    long usualAge = 2 * site.lifeOfAllBut(survivors.size() / FEW);
    List<Entry> overtaken =
        survivors.stream().filter(block -> block.id() < site.newestReleased()).toList();
    List<Entry> overdue =
        overtaken.stream().filter(block -> site.lastBirth() - block.id() > usualAge).toList();
    // A holder that was full before the first release gained its blocks at no sibling's expense.
    boolean filledFirst =
        site.newestReleased() > site.firstReleaseAt()
            && 3 * bornBy(site.firstReleaseAt(), overdue) >= 2L * survivors.size();
    if (isCapacity(overdue, site, filledFirst)) {
      return CAPACITY;
    }
    if (!filledFirst && spansTheLife(usualCount ? overdue : overtaken, site)) {
      return PILING_UP;
    }
    int young = survivors.size() - overdue.size();
    if (overdue.size() > KEPT_PER_PASSING * young) {
      return byTheClock(survivors, site);
    }
    if (usualCount || 2 * bornBy(site.lastReleaseAt(), survivors) >= survivors.size()) {
      return TURNING_OVER;
    }
    // One release long ago, as in a warm-up, was no turnover.
    return 2 * site.releases() >= survivors.size() ? STALLED : byTheClock(survivors, site);
  }

  /** Whether there are surely more than a few, though a sample may stand for them. */
  static boolean isMany(List<Entry> blocks) {
    double chance = blocks.size() / blocks.stream().mapToDouble(Entry::weight).sum();
    double expected = FEW * chance;
    double margin = chance < 1 ? 1 + 4 * Math.sqrt(expected * (1 - chance)) : 0;
    return callsOf(blocks) > expected + margin;
  }

  /** The blocks that one call of C makes, such as the parts of one document, count as one. */
  static long callsOf(List<Entry> blocks) {
    return blocks.size() >= BLOCKS_OF_MANY_CALLS || blocks.stream().noneMatch(Entry::isBornInC)
        ? blocks.size()
        : blocks.stream().mapToLong(Entry::nativeCall).distinct().count();
  }

  /** Whether any block was used lately, though it was made long before. */
  static boolean isReused(List<Entry> blocks, OriginStats site) {
    return blocks.stream()
        .anyMatch(
            block ->
                generationOf(block, site) < GENERATIONS / 2
                    && block.wasUsedWithin(site.ticks() / 4));
  }

  /**
   * The site goes on making blocks, but none has stayed for a while, and those that did are used.
   */
  private static boolean isCapacity(List<Entry> overdue, OriginStats site, boolean filledFirst) {
    return (filledFirst
            || overdue.stream().allMatch(block -> generationOf(block, site) < GENERATIONS - 2))
        && isReused(overdue, site);
  }

  /** A cache's hottest entries stay from its first days on, and a pile keeps gaining. */
  private static boolean spansTheLife(List<Entry> overdue, OriginStats site) {
    long late =
        overdue.stream().filter(block -> generationOf(block, site) >= GENERATIONS / 2).count();
    return 4 * late >= overdue.size()
        && overdue.stream().mapToInt(block -> generationOf(block, site)).distinct().count()
            >= GENERATIONS_IN_A_PILE
        // A small sample may lack the very releases that would explain it.
        && (!overdue.get(0).origin().isEstimated() || isMany(overdue));
  }

  private static Trend byTheClock(List<Entry> survivors, OriginStats site) {
    int quiet = site.quietTicks();
    if (quiet >= 0 && 3 * quiet >= site.ticks() - 1) {
      return survivors.stream().anyMatch(block -> block.wasUsedWithin(quiet)) ? CAPACITY : UNKNOWN;
    }
    if (site.isSlowing() && isReused(survivors, site)) {
      return CAPACITY;
    }
    int active = site.ticksWithBirths();
    boolean steady = active > FEW || (active >= TICKS_IN_A_PILE && 4 * active >= 3 * site.ticks());
    return steady && FEW * site.releases() < survivors.size() && isMany(survivors)
        ? PILING_UP
        : UNKNOWN;
  }

  private static long bornBy(long id, List<Entry> blocks) {
    return blocks.stream().filter(block -> block.id() <= id).count();
  }

  private static int generationOf(Entry block, OriginStats site) {
    return (int)
        (GENERATIONS
            * (block.id() - site.firstBirth())
            / (site.lastBirth() - site.firstBirth() + 1.0));
  }
}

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
  /** They are no older than siblings were when those were released. */
  TURNING_OVER,
  /** They stopped being made, and went on being used. */
  CAPACITY,
  /** They are the first that the site made, and those that came later were released. */
  FULL,
  /** One burst, and then the end. */
  UNKNOWN;

  /** Up to this many prove nothing by their number. */
  static final int FEW = 16;

  /** A site's life is cut in this many parts, as in the "surviving generations" of a profiler. */
  private static final int GENERATIONS = 8;

  private static final int GENERATIONS_IN_A_PILE = 3;
  private static final int TICKS_IN_A_PILE = 4;

  /** Calls in a tight loop cannot be told apart, so this many of C's blocks count as many calls. */
  private static final int BLOCKS_OF_MANY_CALLS = 100;

  static Trend of(List<Entry> survivors, OriginStats site) {
    // A sibling may have lived long for reasons of its own, so each excuses only a few.
    long usualLife = site.lifeOfAllBut(survivors.size() / FEW);
    List<Entry> overdue =
        survivors.stream()
            .filter(block -> block.id() < site.newestReleased())
            .filter(block -> site.lastBirth() - block.id() > 2 * usualLife)
            .toList();
    if (site.newestReleased() > site.firstReleaseAt()
        && 3 * bornBy(site.firstReleaseAt(), overdue) >= 2L * survivors.size()) {
      return FULL;
    }
    long late =
        overdue.stream().filter(block -> generationOf(block, site) >= GENERATIONS / 2).count();
    // A cache's hottest entries stay from its first days on, and a pile keeps gaining.
    boolean keepsUp = late > 0 && GENERATIONS * late >= overdue.size();
    // A small sample may lack the very releases that would explain it.
    boolean tells = !survivors.get(0).origin().isEstimated() || isMany(survivors);
    if (keepsUp
        && tells
        && overdue.stream().mapToInt(block -> generationOf(block, site)).distinct().count()
            >= GENERATIONS_IN_A_PILE) {
      return PILING_UP;
    }
    if (overdue.size() < survivors.size()
        && !(keepsUp && isMany(overdue))
        && hasTurnover(survivors, site)) {
      return TURNING_OVER;
    }

    return byTheClock(survivors, site);
  }

  private static Trend byTheClock(List<Entry> survivors, OriginStats site) {
    int making = site.ticks() - site.quietTicks();
    if (2 * site.quietTicks() >= making - 1) {
      return site.isUsedSinceLastBirth() ? CAPACITY : UNKNOWN;
    }
    int active = site.ticksWithBirths();
    boolean steady = active > FEW || (active >= TICKS_IN_A_PILE && 4 * active >= 3 * site.ticks());
    return steady && site.releases() < survivors.size() && isMany(survivors) ? PILING_UP : UNKNOWN;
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

  /** One release long ago, as in a warm-up, is no turnover. */
  private static boolean hasTurnover(List<Entry> survivors, OriginStats site) {
    return 2 * site.releases() >= survivors.size()
        || 2 * bornBy(site.lastReleaseAt(), survivors) >= survivors.size();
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

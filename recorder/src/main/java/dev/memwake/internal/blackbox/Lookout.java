package dev.memwake.internal.blackbox;

import dev.memwake.internal.blackbox.SiteLevels.Site;
import dev.memwake.internal.jfr.Outlook.Holders;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.process.MemoryLimit;
import dev.memwake.internal.process.ThreadCpu;
import dev.memwake.internal.search.CutShort;
import dev.memwake.internal.verdict.Ruling;
import dev.memwake.internal.verdict.Verdicts;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Searches for holders ahead of need: those of growing sites, and all of them at each twentieth of
 * the way from four fifths of the limit. It takes a twentieth of one core, but hurries at the
 * limit.
 */
final class Lookout {
  private static final int STAGES = 20;
  private static final int FIRST_NEAR_STAGE = 16;
  private static final long SLICE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long SHORTEST_PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final int TIME_PER_WORK = 20;

  /** Time in which it did not search is saved up to this, which buys a second of work. */
  private static final long MOST_SAVED = TimeUnit.SECONDS.toNanos(TIME_PER_WORK);

  private static final int REST_PER_SLICE = 2;

  /** For the classes that a search loads, and for the compiler's work on them. */
  private static final long LEAST_SPARE = 12 << 20;

  private final Verdicts verdicts;
  private final SiteLevels sites;
  private final MemoryLimit limit;
  private final BooleanSupplier mustYield;
  private volatile Holders holders = Holders.NONE;
  private volatile int stageSearched;
  private long nextAllowed = System.nanoTime();
  private long sliceBegan;
  private long paidUntil = nextAllowed - MOST_SAVED;

  /** It gives up a search for another verdict, since the objects that it has reached cannot die. */
  Lookout(Verdicts verdicts, SiteLevels sites, MemoryLimit limit, BooleanSupplier mustYield) {
    this.verdicts = verdicts;
    this.sites = sites;
    this.limit = limit;
    this.mustYield = mustYield;
  }

  Holders holders() {
    return holders;
  }

  boolean hasTriedNearTheLimit() {
    return stageSearched >= FIRST_NEAR_STAGE;
  }

  /** Returns whether it has new holders. Only the searching thread calls it. */
  boolean searchIfDue(MemoryLimit.Usage usage) {
    int stage = (int) Math.min(STAGES - 1, usage.share() * STAGES);
    boolean nearer = stage >= FIRST_NEAR_STAGE && stage > stageSearched;
    long began = System.nanoTime();
    if (mustYield.getAsBoolean()
        || !(nearer || (began - nextAllowed >= 0 && sites.needsSearch()))) {
      return false;
    }
    Set<Site> grown = sites.beginSearch();
    Predicate<Origin> wanted =
        origin ->
            origin.liveCount() > 0
                && (stage >= FIRST_NEAR_STAGE || grown.contains(Site.of(origin)));
    sliceBegan = began;
    long cpuBefore = ThreadCpu.nanos();
    try {
      List<Ruling> rulings =
          limit.now().spare() < LEAST_SPARE
              ? List.of()
              : verdicts.judgeAhead(wanted, () -> pace(nearer));
      // A search that was cut short is no reason to forget what an earlier one found.
      boolean found = 2 * traced(rulings) > traced(holders.rulings());
      if (found) {
        holders = new Holders(rulings, began);
      }
      return found;
    } finally {
      long ended = System.nanoTime();
      long work = Math.max(0, Math.min(ended - began, ThreadCpu.nanos() - cpuBefore));
      paidUntil = began + Math.max(paidUntil - began, -MOST_SAVED) + TIME_PER_WORK * work;
      nextAllowed = ended + Math.max(SHORTEST_PAUSE, paidUntil - ended);
      stageSearched = Math.max(stageSearched, stage);
    }
  }

  private static long traced(List<Ruling> rulings) {
    return rulings.stream()
        .filter(ruling -> ruling.heldBy() != null)
        .flatMap(ruling -> ruling.entries().stream())
        .filter(Entry::isLive)
        .count();
  }

  private void pace(boolean hurry) {
    long now = System.nanoTime();
    if (mustYield.getAsBoolean()) {
      throw new CutShort();
    }
    if (now - sliceBegan >= SLICE) {
      if (limit.now().spare() < LEAST_SPARE / 2) {
        throw new CutShort();
      }
      LockSupport.parkNanos(hurry ? 0 : REST_PER_SLICE * SLICE);
      sliceBegan = System.nanoTime();
    }
  }
}

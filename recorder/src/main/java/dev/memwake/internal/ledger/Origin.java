package dev.memwake.internal.ledger;

import dev.memwake.internal.hot.Heat;
import dev.memwake.internal.hot.Stragglers;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The live blocks that were born alike. It keeps their totals as they come and go, so that a census
 * costs in proportion to origins and not to blocks.
 */
public final class Origin {
  /** What {@link #add} returns once the origin has been dropped. */
  static final long DROPPED = -1;

  /** A hot line adds to the rough count of all live blocks in steps of this many. */
  private static final int REPORTED_TOGETHER = 16;

  private final int id;
  private final OriginKey key;
  private final Ownership ownership;
  private final Peak peak;
  private final @Nullable Heat heat;
  private final @Nullable Stragglers stragglers;
  private final LongAdder allLive;
  private final OriginTotals totals;
  private final OriginStats stats = new OriginStats();
  private final LiveList live = new LiveList();

  /** By stripe, the origins that take its place once its line is hot. A race only loses one. */
  @Nullable Origin @Nullable [] hotOrigins;

  private int unreported;
  private String lastThread = "";
  private long nextCensus;
  private volatile @Nullable Stack handedOverTo;
  private volatile long announcedIn = -1;
  private volatile double measuredBytes;

  /** Its stack goes through a class that was unloaded, so it goes with its last block. */
  volatile boolean retired;

  /**
   * The totals at one instant.
   *
   * @param census the first that includes them
   * @param survivors the young blocks that are to get their events now
   */
  public record Tally(
      Origin origin,
      long census,
      Amount live,
      Amount allocated,
      Amount atPeak,
      List<Entry> survivors) {
    public boolean isLast() {
      return census == DROPPED;
    }
  }

  Origin(
      int id, OriginKey key, long nextCensus, Peak peak, LongAdder allLive, @Nullable Heat heat) {
    this.id = id;
    this.key = key;
    this.ownership = key.blockType().ownershipAt(key.stack());
    this.nextCensus = nextCensus;
    this.peak = peak;
    this.allLive = allLive;
    this.totals = new OriginTotals(peak);
    this.heat = heat;
    this.stragglers =
        heat != null && key.stack().isHot() && key.fate() == null ? new Stragglers(heat) : null;
  }

  public int id() {
    return id;
  }

  public Stack stack() {
    return key.stack();
  }

  /** Null if its line never grows hot. */
  public @Nullable Heat heat() {
    return heat;
  }

  /** Counts towards the heat of its line. */
  public void countRelease() {
    if (heat != null) {
      heat.countRelease();
    }
  }

  /** As a frame, the line that is all that is known of its blocks' hot siblings. */
  public String line() {
    return heat == null ? stack().siteFrame() : heat.line();
  }

  /**
   * Whether its blocks get events only if they survive. That goes for all of a hot line's, also
   * those that have whole stacks.
   */
  public boolean defersEvents() {
    return key.stripe() != OriginKey.COLD;
  }

  /** The name of a thread that allocated here. It takes no lock, so it may be stale. */
  public String lastThread() {
    return lastThread;
  }

  public BlockType blockType() {
    return key.blockType();
  }

  public Ownership ownership() {
    return ownership;
  }

  public boolean isEstimated() {
    return key.estimated();
  }

  public Attribution.@Nullable Test test() {
    return key.test();
  }

  /** The test that allocated these blocks, if that is known. */
  public @Nullable String testName() {
    Attribution.Test test = key.test();
    return test == null ? null : test.name();
  }

  /** Whether its test said that these blocks would outlive it. */
  public boolean isExpectedToLeak() {
    Attribution.Test test = key.test();
    return test != null && test.expectsLeak(stack());
  }

  public @Nullable Fate fate() {
    return key.fate();
  }

  /** Whether its blocks have met a {@link Fate}, so that no search can change their verdict. */
  public boolean isSettled() {
    return key.fate() != null;
  }

  public boolean isRetired() {
    return retired;
  }

  public OriginStats stats() {
    return stats;
  }

  /** Without weights. It takes no lock, so it may be stale. */
  public int liveCount() {
    return live.size();
  }

  /** Whether its live blocks may yet turn out to be leaks. */
  public boolean needsRelease() {
    return ownership.needsRelease() && !isSettled();
  }

  /** Whether it is the self-test's, and so stays out of recordings. */
  public boolean isSilent() {
    return stack() == Stack.SELF_TEST;
  }

  /** Where a thread last released one of its blocks that another had allocated. */
  public @Nullable Stack handedOverTo() {
    return handedOverTo;
  }

  /** True once for each chunk, give or take a race that only repeats the announcement. */
  public boolean needsAnnouncing(long chunk) {
    if (announcedIn == chunk) {
      return false;
    }
    announcedIn = chunk;
    return true;
  }

  /** Newest first. */
  public synchronized List<Entry> liveEntries() {
    return live.newestFirst();
  }

  /** Up to so many of the oldest, and as many of the newest. */
  public synchronized List<Entry> liveEntriesAtEachEnd(int most) {
    return live.atEachEnd(most);
  }

  /** As their weights make them. */
  public synchronized double liveBlocks() {
    return totals.live().blocks();
  }

  public synchronized double liveBytes() {
    return totals.live().bytes();
  }

  /** The mean size of its live blocks, or zero. */
  public synchronized double meanSize() {
    return live.size() == 0 ? 0 : liveBytes() / liveBlocks();
  }

  public synchronized boolean hasLiveEntries() {
    return live.size() > 0;
  }

  public long roundBytes(double total) {
    return key.sized() ? Math.round(total) : Entry.UNKNOWN_SIZE;
  }

  public boolean isSized() {
    return key.sized();
  }

  /** Notes the native memory that was seen under each of its handles, on average. */
  public void measure(double bytesEach) {
    measuredBytes = bytesEach;
  }

  /** Like {@link #roundBytes}, but handles of unknown size count as they were measured. */
  long bytesOf(double someBlocks, double total) {
    double each = measuredBytes;
    return each > 0 && !key.sized() ? Math.round(someBlocks * each) : roundBytes(total);
  }

  OriginKey key() {
    return key;
  }

  OriginKey keyFor(Fate fate) {
    return new OriginKey(
        key.stack(),
        key.blockType(),
        key.sized(),
        key.estimated(),
        key.test(),
        fate,
        OriginKey.COLD);
  }

  void noteHandOver(Stack releasedAt) {
    // A whole stack says more of who may be holding the next one.
    if (handedOverTo != releasedAt && (handedOverTo == null || releasedAt.wasWalked())) {
      handedOverTo = releasedAt;
    }
  }

  /** It takes no lock, so it may be stale. */
  public double allocatedBlocks() {
    return totals.allocated().blocks();
  }

  /** Takes no more blocks, if it has none. Returns whether this call made it so. */
  synchronized boolean drop() {
    boolean dropping = live.size() == 0 && nextCensus != DROPPED;
    if (dropping) {
      nextCensus = DROPPED;
      allLive.add(unreported);
    }
    return dropping;
  }

  /** Returns the first census that will include the change, or {@link Journal#NO_EVENT}. */
  synchronized long add(Entry entry) {
    if (nextCensus == DROPPED) {
      return DROPPED;
    }
    entry.young = defersEvents();
    entry.counted = true;
    live.add(entry);
    stats.noteBirth(entry.id());
    stats.countBirth(live.size());
    if (stragglers != null) {
      stragglers.added(entry.id());
    }
    if (lastThread != entry.threadName()) {
      lastThread = entry.threadName();
    }
    if (!isSettled()) {
      totals.countBirth(entry);
    }
    move(entry, 1);
    return entry.young ? Journal.NO_EVENT : nextCensus;
  }

  /** The caller must hold its monitor. The time is the latest id. */
  void noteRelease(Entry entry, Trace at, long now) {
    countRelease();
    if (entry.counted) {
      stats.noteRelease(entry.id(), now, entry.isFromThisThread() ? at.stack() : null);
    }
  }

  synchronized void absorb(OriginStats ofDropped) {
    stats.absorb(ofDropped);
  }

  synchronized void tick() {
    stats.tick();
  }

  /** The caller must hold its monitor. Returns as {@link #add} does. */
  long remove(Entry entry) {
    if (stragglers != null) {
      stragglers.removed(entry.id(), entry.newer == null ? Stragglers.NONE : entry.newer.id());
    }
    live.remove(entry);
    entry.counted = false;
    move(entry, -1);
    return entry.young ? Journal.NO_EVENT : nextCensus;
  }

  /** The blocks that are this many nanoseconds old count as survivors. */
  public synchronized Tally sample(long age) {
    return new Tally(
        this,
        nextCensus,
        totals.live(),
        totals.allocated(),
        totals.atPeak(),
        live.takeSurvivors(age));
  }

  /** Every block that a census counts is a survivor, so that its rows can be listed from events. */
  synchronized Tally count(long census) {
    Tally tally = sample(Long.MIN_VALUE);
    nextCensus = census + 1;
    return tally;
  }

  private void move(Entry entry, int sign) {
    totals.move(entry, sign, live.size() == 0);
    unreported += sign;
    if (!stack().isHot() || Math.abs(unreported) == REPORTED_TOGETHER) {
      allLive.add(unreported);
      unreported = 0;
    }
    if (!isSilent()) {
      peak.move(key.stripe() + 1, sign * (long) entry.weightedBytes());
    }
  }
}

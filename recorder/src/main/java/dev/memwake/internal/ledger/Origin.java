package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live blocks that were born alike. It keeps their totals as they come and go, so that a census
 * costs in proportion to origins and not to blocks.
 */
public final class Origin {
  /** What {@link #add} returns once the origin has been dropped. */
  static final long DROPPED = -1;

  private final int id;
  private final Key key;
  private final Ownership ownership;
  private final @Nullable Stragglers stragglers;
  private final OriginStats stats = new OriginStats();

  private @Nullable Entry newest;
  private @Nullable Entry oldest;
  private int liveCount;
  private double blocks;
  private double bytes;
  private long nextCensus;
  private volatile @Nullable Stack handedOverTo;
  private volatile long announcedIn = -1;
  private volatile double measuredBytes;

  /** Its stack goes through a class that was unloaded, so it goes with its last block. */
  volatile boolean retired;

  /**
   * What makes blocks alike.
   *
   * @param fate of blocks that were settled before any search, as by a collection
   * @param stripe keeps threads apart that share a hot line, so that they do not share its lock
   */
  record Key(
      Stack stack,
      BlockType blockType,
      boolean sized,
      boolean estimated,
      Attribution.@Nullable Test test,
      @Nullable Fate fate,
      int stripe) {
    Key withoutTest() {
      return new Key(stack, blockType, sized, estimated, null, fate, stripe);
    }

    // Spelled out, since the generated methods are slow to link and this is on every birth's path.
    @Override
    public boolean equals(Object other) {
      return other instanceof Key that
          && (stack == that.stack || stack.equals(that.stack))
          && (blockType == that.blockType || blockType.equals(that.blockType))
          && sized == that.sized
          && estimated == that.estimated
          && test == that.test
          && fate == that.fate
          && stripe == that.stripe;
    }

    @Override
    public int hashCode() {
      return stack.hashCode() * 31
          + blockType.source().hashCode()
          + System.identityHashCode(test)
          + stripe;
    }
  }

  /** The totals at one instant, and the thread that allocated the newest block. */
  public record Tally(Origin origin, double blocks, double bytes, String thread) {}

  Origin(int id, Key key, long nextCensus) {
    this.id = id;
    this.key = key;
    this.ownership = key.blockType().ownershipAt(key.stack());
    this.nextCensus = nextCensus;
    this.stragglers =
        key.stack().isHot() && key.fate() == null ? new Stragglers(key.stack().heat()) : null;
  }

  public int id() {
    return id;
  }

  public Stack stack() {
    return key.stack();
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

  public OriginStats stats() {
    return stats;
  }

  /** Without weights. It takes no lock, so it may be stale. */
  public int liveCount() {
    return liveCount;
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
    List<Entry> entries = new ArrayList<>();
    for (Entry entry = newest; entry != null; entry = entry.older) {
      entries.add(entry);
    }
    return entries;
  }

  /** Up to so many of the oldest, and as many of the newest. */
  public synchronized List<Entry> liveEntriesAtEachEnd(int most) {
    List<Entry> entries = new ArrayList<>();
    Entry older = newest;
    Entry newer = oldest;
    for (;
        older != null && newer != null && entries.size() < 2 * most;
        older = older.older, newer = newer.newer) {
      entries.add(older);
      entries.add(newer);
    }
    return entries;
  }

  /** As their weights make them. */
  public synchronized double liveBlocks() {
    return blocks;
  }

  public synchronized double liveBytes() {
    return bytes;
  }

  /** The mean size of its live blocks, or zero. */
  public synchronized double meanSize() {
    return newest == null ? 0 : bytes / blocks;
  }

  public synchronized boolean hasLiveEntries() {
    return newest != null;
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

  Key key() {
    return key;
  }

  Key keyFor(Fate fate) {
    return new Key(key.stack(), key.blockType(), key.sized(), key.estimated(), key.test(), fate, 0);
  }

  void noteHandOver(Stack releasedAt) {
    // A whole stack says more of who may be holding the next one.
    if (handedOverTo != releasedAt && (handedOverTo == null || releasedAt.wasWalked())) {
      handedOverTo = releasedAt;
    }
  }

  /** Takes no more blocks, if it has none. Returns whether this call made it so. */
  synchronized boolean drop() {
    boolean dropping = newest == null && nextCensus != DROPPED;
    if (dropping) {
      nextCensus = DROPPED;
    }
    return dropping;
  }

  /** Returns the first census that will include the change. */
  synchronized long add(Entry entry) {
    if (nextCensus == DROPPED) {
      return DROPPED;
    }
    entry.older = newest;
    if (newest != null) {
      newest.newer = entry;
    } else {
      oldest = entry;
    }
    newest = entry;
    liveCount++;
    stats.noteBirth(entry.id());
    stats.countBirth(liveCount);
    entry.counted = true;
    if (stragglers != null) {
      stragglers.added(entry);
    }
    blocks += entry.weight();
    bytes += entry.weightedBytes();
    return nextCensus;
  }

  /**
   * Notes a release.
   *
   * @param now the ledger's last id
   * @param at null if the block's own thread did not release it
   * @param remove whether to take it out of the totals too
   * @return as for {@link #remove}
   */
  synchronized long release(Entry entry, long now, @Nullable Stack at, boolean remove) {
    stats.noteRelease(entry.id(), now, at);
    return remove ? remove(entry) : nextCensus;
  }

  synchronized void absorb(OriginStats ofDropped) {
    stats.absorb(ofDropped);
  }

  synchronized void tick() {
    stats.tick();
  }

  /** Returns the first census that will include the change. */
  synchronized long remove(Entry entry) {
    if (stragglers != null) {
      stragglers.removed(entry);
    }
    if (entry.older != null) {
      entry.older.newer = entry.newer;
    } else {
      oldest = entry.newer;
    }
    if (entry.newer != null) {
      entry.newer.older = entry.older;
    } else {
      newest = entry.older;
    }
    entry.older = null;
    entry.newer = null;
    entry.counted = false;
    liveCount--;
    // Starting again from zero keeps the rounding errors of weights from piling up.
    blocks = newest == null ? 0 : blocks - entry.weight();
    bytes = newest == null ? 0 : bytes - entry.weightedBytes();
    return nextCensus;
  }

  synchronized @Nullable Tally count(long census) {
    nextCensus = census + 1;
    return newest == null ? null : new Tally(this, blocks, bytes, newest.allocated().thread());
  }
}

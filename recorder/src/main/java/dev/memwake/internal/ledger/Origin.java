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
  private final Standing standing;

  private @Nullable Entry newest;
  private double blocks;
  private double bytes;
  private long nextCensus;

  private volatile boolean sawRelease;
  private volatile boolean sawCleanerRelease;
  private volatile boolean sawReleaseInC;
  private volatile boolean hasCleaner;
  private volatile String state;
  private volatile long announcedIn = -1;

  /** Blocks that have moved from the origin of their birth name the standing that they moved to. */
  record Key(
      Stack stack,
      Nature nature,
      boolean sized,
      boolean estimated,
      @Nullable Scope scope,
      @Nullable Standing movedTo) {
    // Spelled out, since the generated methods are slow to link and this is on every birth's path.
    @Override
    public boolean equals(Object other) {
      return other instanceof Key that
          && (stack == that.stack || stack.equals(that.stack))
          && (nature == that.nature || nature.equals(that.nature))
          && sized == that.sized
          && estimated == that.estimated
          && scope == that.scope
          && movedTo == that.movedTo;
    }

    @Override
    public int hashCode() {
      return stack.hashCode() * 31 + nature.source().hashCode() + System.identityHashCode(scope);
    }
  }

  /** The totals at one instant, and the thread that allocated the newest block. */
  public record Tally(Origin origin, long blocks, long bytes, String thread) {}

  Origin(int id, Key key, long nextCensus) {
    Standing movedTo = key.movedTo();
    this.id = id;
    this.key = key;
    this.standing = movedTo != null ? movedTo : key.nature().standingAt(key.stack());
    this.state = standing.state();
    this.nextCensus = nextCensus;
  }

  public int id() {
    return id;
  }

  public Stack stack() {
    return key.stack();
  }

  public Nature nature() {
    return key.nature();
  }

  public Standing standing() {
    return standing;
  }

  public boolean isEstimated() {
    return key.estimated();
  }

  /** The test that allocated these blocks, if that is known. */
  public @Nullable String test() {
    Scope scope = key.scope();
    return scope == null ? null : scope.name();
  }

  /** Whether its test said that these blocks would outlive it. */
  public boolean isExpectedToLeak() {
    Scope scope = key.scope();
    return scope != null && scope.expectsLeak(stack());
  }

  /** The state of its live blocks, which is the verdict once the JVM is exiting. */
  public String state() {
    return state;
  }

  /** Whether the GC releases these blocks, by their source's word or through a user's cleaner. */
  public boolean isCollected() {
    return nature().standing() == Standing.COLLECTED
        || (nature().isRawMemory() && sawCleanerRelease);
  }

  /** Whether a block that is still live may be garbage that no collection has seen. */
  public boolean mayAwaitCollection() {
    return isCollected() || hasCleaner;
  }

  /** A handle that only a cleaner releases is a leak, but raw memory is not. */
  public boolean mayBeLeftToACleaner() {
    return nature().isRawMemory() && standing.needsRelease();
  }

  /** Notes that a cleaner has been given one of its blocks. It may yet not free them. */
  public void noteCleaner() {
    hasCleaner = true;
  }

  /** False once Java has freed some of these blocks, and C is not known to have. */
  public boolean mayBeFreedInC() {
    return nature().standing() == Standing.FOREIGN && (!sawRelease || sawReleaseInC);
  }

  /** True once for each chunk, give or take a race that only repeats the announcement. */
  public boolean needsAnnouncing(long chunk) {
    if (announcedIn == chunk) {
      return false;
    }
    announcedIn = chunk;
    return true;
  }

  public synchronized List<Entry> liveEntries() {
    List<Entry> entries = new ArrayList<>();
    for (Entry entry = newest; entry != null; entry = entry.older) {
      entries.add(entry);
    }
    return entries;
  }

  public synchronized boolean hasLiveEntries() {
    return newest != null;
  }

  Key keyFor(Standing movedTo) {
    return new Key(key.stack(), key.nature(), key.sized(), key.estimated(), key.scope(), movedTo);
  }

  Key key() {
    return key;
  }

  Key keyOutsideScopes() {
    return new Key(key.stack(), key.nature(), key.sized(), key.estimated(), null, null);
  }

  @Nullable Scope scope() {
    return key.scope();
  }

  /** Takes no more blocks, if it has none. Returns whether this call made it so. */
  synchronized boolean drop() {
    boolean dropping = newest == null && nextCensus != DROPPED;
    if (dropping) {
      nextCensus = DROPPED;
    }
    return dropping;
  }

  /** Keeps what a dropped origin knew of how its site releases blocks. */
  void learnFrom(Origin dropped) {
    sawRelease = true;
    if (dropped.sawCleanerRelease) {
      sawCleanerRelease = true;
    }
  }

  boolean holdsMovedBlocks() {
    return key.movedTo() != null;
  }

  boolean sawRelease() {
    return sawRelease;
  }

  boolean sawReleaseInC() {
    return sawReleaseInC;
  }

  void noteReleaseInC() {
    sawReleaseInC = true;
  }

  void noteRelease(Stack at) {
    if (!sawRelease) {
      sawRelease = true;
    }
    if (at.traits().cleaner()) {
      sawCleanerRelease = true;
    }
  }

  void settleAs(String verdict) {
    state = verdict;
  }

  long roundBytes(double total) {
    return key.sized() ? Math.round(total) : Entry.UNKNOWN_SIZE;
  }

  /** Returns the first census that will include the change. */
  synchronized long add(Entry entry) {
    if (nextCensus == DROPPED) {
      return DROPPED;
    }
    entry.older = newest;
    if (newest != null) {
      newest.newer = entry;
    }
    newest = entry;
    blocks += entry.weight();
    bytes += entry.weightedBytes();
    return nextCensus;
  }

  /** Returns the first census that will include the change. */
  synchronized long remove(Entry entry) {
    if (entry.older != null) {
      entry.older.newer = entry.newer;
    }
    if (entry.newer != null) {
      entry.newer.older = entry.older;
    } else {
      newest = entry.older;
    }
    entry.older = null;
    entry.newer = null;
    // Starting again from zero keeps the rounding errors of weights from piling up.
    blocks = newest == null ? 0 : blocks - entry.weight();
    bytes = newest == null ? 0 : bytes - entry.weightedBytes();
    return nextCensus;
  }

  synchronized @Nullable Tally count(long census) {
    nextCensus = census + 1;
    return newest == null
        ? null
        : new Tally(this, Math.round(blocks), roundBytes(bytes), newest.thread());
  }
}

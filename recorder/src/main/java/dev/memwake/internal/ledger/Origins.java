package dev.memwake.internal.ledger;

import dev.memwake.internal.hot.HotLines;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.UnloadedClasses;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Every origin of a ledger. Finding one takes no lock. */
public final class Origins {
  private final Map<OriginKey, Origin> byKey = new ConcurrentHashMap<>();
  private final HotLines lines;
  private final Peak peak = new Peak();
  private final LongAdder roughlyLive = new LongAdder();

  private final Set<Origin> hot = ConcurrentHashMap.newKeySet();

  /** What the dropped origins had allocated, and those of them that were part of a peak. */
  private Amount allocatedByDropped = Amount.NONE;

  private final List<Origin.Tally> droppedSincePeak = new ArrayList<>();
  private long peakOfDropped;
  private int lastId;
  private long lastCensus;

  /**
   * What every origin had, and what all have ever allocated.
   *
   * @param peakAt by {@link System#nanoTime}
   */
  public record Census(
      long number, List<Origin.Tally> tallies, Amount allocated, long peakNumber, long peakAt) {}

  /** A block that was young gets its first event before it moves, in that census. */
  record Move(Origin to, long censusOfBirth, long census) {}

  Origins(HotLines lines) {
    this.lines = lines;
  }

  public List<Origin> all() {
    return new ArrayList<>(byKey.values());
  }

  /** The live blocks of the origins that are wanted. */
  public List<Entry> liveEntries(Predicate<Origin> wanted) {
    List<Entry> entries = new ArrayList<>();
    for (Origin origin : byKey.values()) {
      if (wanted.test(origin)) {
        entries.addAll(origin.liveEntries());
      }
    }
    return entries;
  }

  /** It reads every origin. */
  long countLive() {
    long count = 0;
    for (Origin origin : byKey.values()) {
      count += origin.liveCount();
    }
    return count;
  }

  /** Quick, and off by a few blocks for each hot line. */
  public long estimateLive() {
    return roughlyLive.sum();
  }

  /** Forgets the peak so far, which a new recording does not cover. */
  public void restartPeak() {
    peak.restart(peak.number());
  }

  /** Forgets a peak that a census has reported, so that each chunk has its own. */
  public void restartPeak(Census reported) {
    peak.restart(reported.peakNumber());
  }

  /** Advances the clock of every origin by a second. */
  public void tick() {
    byKey.values().forEach(Origin::tick);
  }

  public synchronized long lastCensus() {
    return lastCensus;
  }

  /** Counts each origin in turn, while other threads go on allocating and releasing. */
  public synchronized Census takeCensus() {
    long number = ++lastCensus;
    long peakNumber = peak.number();
    List<Origin.Tally> tallies = new ArrayList<>();
    Amount allocated = allocatedByDropped;
    for (Origin origin : byKey.values()) {
      Origin.Tally tally = origin.count(number);
      if (!origin.isSilent()
          && !(tally.live().isEmpty() && tally.allocated().isEmpty() && tally.atPeak().isEmpty())) {
        tallies.add(tally);
        allocated = allocated.plus(tally.allocated());
      }
    }
    tallies.addAll(droppedSincePeak());
    return new Census(number, tallies, allocated, peakNumber, peak.reachedAt());
  }

  /**
   * The hot origins. One that is dropped stays until the caller removes it, with its last totals.
   */
  public Set<Origin> hot() {
    return hot;
  }

  void retire(UnloadedClasses gone) {
    for (Origin origin : byKey.values()) {
      if (gone.areIn(origin.stack())) {
        origin.retired = true;
        dropIfEmpty(origin);
      }
    }
  }

  /** The cold origin of such a birth. */
  Origin get(
      Stack stack,
      BlockType type,
      boolean sized,
      boolean estimated,
      Attribution.@Nullable Test test) {
    return get(new OriginKey(stack, type, sized, estimated, test, null, OriginKey.COLD));
  }

  private Origin get(OriginKey key) {
    Origin origin = byKey.get(key);
    return origin != null ? origin : create(key);
  }

  /** The origin that takes the place of a cold one for this thread's blocks. */
  Origin hotFor(Origin cold) {
    @Nullable Origin[] known = cold.hotOrigins;
    if (known == null) {
      known = new Origin[Stripes.COUNT];
      cold.hotOrigins = known;
    }
    // Threads that walk their stacks meet too seldom to need an origin each.
    int stripe = cold.stack().isHot() ? Stripes.ofThisThread() : 0;
    Origin origin = known[stripe];
    if (origin == null || origin.retired) {
      origin = get(cold.key().onStripe(stripe));
      known[stripe] = origin;
    }
    return origin;
  }

  /**
   * Moves an entry with no census in between, which would count it twice or not at all. Returns
   * null if it has left its origin meanwhile.
   */
  synchronized @Nullable Move transfer(Entry entry, Origin from, Fate fate) {
    Origin to = get(from.keyFor(fate));
    synchronized (from) {
      if (!entry.counted || entry.origin != from) {
        return null;
      }
      boolean young = entry.young;
      entry.young = false;
      long left = from.remove(entry);
      synchronized (to) {
        entry.origin = to;
        return new Move(to, young ? left : Journal.NO_EVENT, to.add(entry));
      }
    }
  }

  /** Adds an entry to an origin that cannot be dropped in between. */
  synchronized long place(Entry entry, OriginKey key) {
    Origin origin = get(key);
    entry.origin = origin;
    return origin.add(entry);
  }

  /** Forgets an origin that can get no more blocks, such as one of a test that has ended. */
  public synchronized void dropIfEmpty(Origin origin) {
    if (origin.drop()) {
      OriginKey key = origin.key();
      byKey.remove(key);
      Origin.Tally last = origin.sample(0);
      allocatedByDropped = allocatedByDropped.plus(last.allocated());
      if (!last.atPeak().isEmpty()) {
        droppedSincePeak().add(last);
      }
      // The survivors of later tests are judged by what became of these blocks too.
      if (key.test() != null && key.test().onlyNames() && origin.needsRelease()) {
        get(key.withoutTest()).absorb(origin.stats());
      }
    }
  }

  private List<Origin.Tally> droppedSincePeak() {
    if (peakOfDropped != peak.number()) {
      peakOfDropped = peak.number();
      droppedSincePeak.clear();
    }
    return droppedSincePeak;
  }

  /** Under the lock, an origin is either in a census or born knowing that it missed it. */
  private synchronized Origin create(OriginKey key) {
    Origin origin = byKey.get(key);
    if (origin == null) {
      origin =
          new Origin(++lastId, key, lastCensus + 1, peak, roughlyLive, lines.heatOf(key.stack()));
      if (origin.defersEvents()) {
        hot.add(origin);
      }
      byKey.put(key, origin);
      Attribution.Test test = key.test();
      if (test != null) {
        test.add(origin);
      }
    }
    return origin;
  }
}

package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.UnloadedClasses;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Every origin of a ledger. Finding one takes no lock. */
public final class Origins {
  private final Map<Origin.Key, Origin> byKey = new ConcurrentHashMap<>();
  private int lastId;
  private long lastCensus;

  /** The origins that had live blocks. */
  public record Census(long number, List<Origin.Tally> tallies) {}

  Origins() {}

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
    List<Origin.Tally> tallies = new ArrayList<>();
    for (Origin origin : byKey.values()) {
      Origin.Tally tally = origin.count(number);
      if (tally != null && !origin.isSilent()) {
        tallies.add(tally);
      }
    }
    return new Census(number, tallies);
  }

  void retire(UnloadedClasses gone) {
    for (Origin origin : byKey.values()) {
      if (gone.areIn(origin.stack())) {
        origin.retired = true;
        dropIfEmpty(origin);
      }
    }
  }

  Origin get(Origin.Key key) {
    Origin origin = byKey.get(key);
    return origin != null ? origin : create(key);
  }

  /** Moves an entry with no census in between, which would count it twice or not at all. */
  synchronized long transfer(Entry entry, Origin.Key to) {
    entry.origin.remove(entry);
    return place(entry, to);
  }

  /** Adds an entry to an origin that cannot be dropped in between. */
  synchronized long place(Entry entry, Origin.Key key) {
    Origin origin = get(key);
    entry.origin = origin;
    return origin.add(entry);
  }

  /** Forgets an origin that can get no more blocks, such as one of a test that has ended. */
  public synchronized void dropIfEmpty(Origin origin) {
    if (origin.drop()) {
      Origin.Key key = origin.key();
      byKey.remove(key);
      // The survivors of later tests are judged by what became of these blocks too.
      if (key.test() != null && key.test().onlyNames() && origin.needsRelease()) {
        get(key.withoutTest()).absorb(origin.stats());
      }
    }
  }

  /** Under the lock, an origin is either in a census or born knowing that it missed it. */
  private synchronized Origin create(Origin.Key key) {
    Origin origin = byKey.get(key);
    if (origin == null) {
      origin = new Origin(++lastId, key, lastCensus + 1);
      byKey.put(key, origin);
      Attribution.Test test = key.test();
      if (test != null) {
        test.add(origin);
      }
    }
    return origin;
  }
}

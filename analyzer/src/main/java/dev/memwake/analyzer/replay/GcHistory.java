package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.LongArrayList;
import dev.memwake.analyzer.model.event.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Says when a garbage collection last proved a block's owner reachable. A collection of the whole
 * heap sees every older object. A young one sees only those that it has not yet promoted.
 */
final class GcHistory {
  static final long NEVER = Long.MIN_VALUE;

  /** The time that cleaners get to free what a collection found dead. */
  private static final long CLEANER_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final List<Event.Collected> pending = new ArrayList<>();
  private final Map<Long, Integer> thresholds = new HashMap<>();

  /** Each maps the time when a collection's cleaners were done to the time when it started. */
  private final NavigableMap<Long, Long> whole = new TreeMap<>();

  private final NavigableMap<Long, Long> young = new TreeMap<>();

  /** Maps the birth of the oldest block still young to the last collection that saw it young. */
  private final NavigableMap<Long, Long> youngByHorizon = new TreeMap<>();

  private final LongArrayList youngStarts = new LongArrayList();
  private long horizon = NEVER;
  private int lastThreshold;
  private boolean lastFell;

  void add(Event.Collected collection) {
    pending.add(collection);
  }

  void add(Event.Tenuring tenuring) {
    thresholds.put(tenuring.id(), tenuring.threshold());
  }

  /** Puts a chunk's collections in order. */
  void settle() {
    pending.sort(Comparator.comparingLong(Event.Collected::start));
    for (Event.Collected collection : pending) {
      if (collection.wholeHeap()) {
        whole.put(collection.end() + CLEANER_NANOS, collection.start());
        horizon = Math.max(horizon, collection.start()); // it may promote every survivor
      } else {
        addYoung(collection, Math.max(1, thresholds.getOrDefault(collection.id(), 1)));
      }
    }
    pending.clear();
    thresholds.clear();
  }

  /** The start of the last collection that a block survived, if it was live at {@code time}. */
  long lastSurvived(long birth, long time) {
    return lastSeen(birth, floor(whole, time), floor(young, time));
  }

  /** The same for a block found dead at {@code time}, which did not survive the last collection. */
  long lastSurvivedBeforeDeath(long birth, long time) {
    return lastSeen(birth, lastButOne(whole, time), lastButOne(young, time));
  }

  /** The start of the last collection of the whole heap whose cleaners were done by then. */
  long lastWhole(long time) {
    return floor(whole, time);
  }

  long lastYoung(long time) {
    return floor(young, time);
  }

  private void addYoung(Event.Collected collection, int threshold) {
    // When survivors overflow, objects of any age are promoted and the threshold falls. G1 reports
    // that a collection later than Serial and Parallel do.
    boolean fell = threshold < lastThreshold;
    int back = fell || lastFell ? 1 : threshold;
    if (youngStarts.size() >= back) {
      horizon = Math.max(horizon, youngStarts.get(youngStarts.size() - back));
    }
    lastFell = fell;
    lastThreshold = threshold;
    youngStarts.add(collection.start());
    young.put(collection.end() + CLEANER_NANOS, collection.start());
    youngByHorizon.put(horizon, collection.start());
  }

  private long lastSeen(long birth, long lastWhole, long lastYoung) {
    long last = Math.max(lastWhole, Math.min(lastYoung, floor(youngByHorizon, birth)));
    return last > birth ? last : NEVER;
  }

  private static long lastButOne(NavigableMap<Long, Long> collections, long time) {
    Long last = collections.floorKey(time + CLEANER_NANOS);
    return last == null ? NEVER : floor(collections, Math.min(time, last - 1));
  }

  private static long floor(NavigableMap<Long, Long> map, long key) {
    Map.Entry<Long, Long> entry = map.floorEntry(key);
    return entry == null ? NEVER : entry.getValue();
  }
}

package dev.memwake.internal.ledger;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The live entries of one origin, in the order of their births. The origin's monitor guards it. */
final class LiveList {
  private @Nullable Entry newest;
  private @Nullable Entry oldest;

  /** Every entry that is older than this one has had its event. Null if all have. */
  private @Nullable Entry oldestYoung;

  private int size;

  int size() {
    return size;
  }

  @Nullable Entry newest() {
    return newest;
  }

  void add(Entry entry) {
    entry.older = newest;
    if (newest != null) {
      newest.newer = entry;
    } else {
      oldest = entry;
    }
    newest = entry;
    if (entry.young && oldestYoung == null) {
      oldestYoung = entry;
    }
    size++;
  }

  void remove(Entry entry) {
    Entry older = entry.older;
    Entry newer = entry.newer;
    if (oldestYoung == entry) {
      oldestYoung = newer;
    }
    if (older != null) {
      older.newer = newer;
    } else {
      oldest = newer;
    }
    if (newer != null) {
      newer.older = older;
    } else {
      newest = older;
    }
    entry.older = null;
    entry.newer = null;
    size--;
  }

  /**
   * Ends the youth of the entries that are at least this many nanoseconds old, and returns them.
   */
  List<Entry> takeSurvivors(long age) {
    List<Entry> survivors = new ArrayList<>(0);
    long now = System.nanoTime();
    for (Entry entry = oldestYoung;
        entry != null && now - entry.bornAt >= age;
        entry = oldestYoung) {
      if (entry.young) {
        survivors.add(entry);
        entry.young = false;
      }
      oldestYoung = entry.newer;
    }
    return survivors;
  }

  List<Entry> newestFirst() {
    List<Entry> entries = new ArrayList<>(size);
    for (Entry entry = newest; entry != null; entry = entry.older) {
      entries.add(entry);
    }
    return entries;
  }

  /** Up to so many of the oldest, and as many of the newest. */
  List<Entry> atEachEnd(int most) {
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
}

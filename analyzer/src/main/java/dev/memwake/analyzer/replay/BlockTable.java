package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.cursors.LongObjectCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The single live blocks whose birth is in the recording. */
final class BlockTable {
  /** One live block. */
  static final class Entry {
    final long id;
    final long birth;
    final long address;
    final long size;
    final float weight;
    Origin origin;

    Entry(long id, long birth, long address, long size, float weight, Origin origin) {
      this.id = id;
      this.birth = birth;
      this.address = address;
      this.size = size;
      this.weight = weight;
      this.origin = origin;
    }

    double bytes() {
      return Math.max(0, size) * (double) weight;
    }
  }

  private final LongObjectHashMap<Entry> entries = new LongObjectHashMap<>();

  /** Returns the entry that had this id, if any. */
  @Nullable Entry put(Entry entry) {
    entry.origin.listed += entry.weight;
    return unlisted(entries.put(entry.id, entry));
  }

  @Nullable Entry remove(long id) {
    return unlisted(entries.remove(id));
  }

  void removeIf(Predicate<Entry> unwanted) {
    all().stream().filter(unwanted).forEach(entry -> remove(entry.id));
  }

  List<Entry> all() {
    List<Entry> all = new ArrayList<>(entries.size());
    for (LongObjectCursor<Entry> cursor : entries) {
      all.add(cursor.value);
    }
    return all;
  }

  private static @Nullable Entry unlisted(@Nullable Entry entry) {
    if (entry != null) {
      entry.origin.listed -= entry.weight;
    }
    return entry;
  }
}

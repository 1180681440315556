package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.BitMixer;
import dev.memwake.analyzer.model.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The single live blocks whose birth is in the recording.
 *
 * <p>Replay spends most of its time waiting for memory here. So this is a hash table with linear
 * probing that keeps each block beside its id: one cache miss for a step, where a map of objects
 * has three.
 */
final class BlockTable {
  /** One live block. */
  record Entry(long id, long birth, long address, long size, float weight, Origin origin) {
    double bytes() {
      return Math.max(0, size) * (double) weight;
    }

    Entry movedTo(Origin other) {
      return new Entry(id, birth, address, size, weight, other);
    }
  }

  private static final int ID = 0;

  /** The origin's index above the weight's bits. A weight is never zero, so zero is a free slot. */
  private static final int ORIGIN_AND_WEIGHT = 1;

  private static final int BIRTH = 2;
  private static final int SIZE = 3;
  private static final int ADDRESS = 4;
  private static final int WIDTH = 5;
  private static final int MOST_SLOTS = 1 << 28;

  private final List<Origin> origins;
  private int mask = 15;
  private long[] slots = new long[(mask + 1) * WIDTH];
  private int count;

  /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private long prefetched;

  BlockTable(List<Origin> origins) {
    this.origins = origins;
  }

  /**
   * Brings this id's slot into the cache. The waits of several such calls in a row overlap, which
   * those of {@link #put} and {@link #remove} do not.
   */
  void prefetch(long id) {
    int at = home(id) * WIDTH;
    prefetched += slots[at] + slots[Math.min(at + 2 * WIDTH, slots.length) - 1];
  }

  /** Returns the entry that had this id, if any. */
  @Nullable Entry put(Entry entry) {
    int at = find(entry.id()) * WIDTH;
    Entry old = slots[at + ORIGIN_AND_WEIGHT] == 0 ? null : unlist(at);
    slots[at + ID] = entry.id();
    slots[at + ORIGIN_AND_WEIGHT] =
        (long) entry.origin().index << 32 | Float.floatToRawIntBits(entry.weight());
    slots[at + BIRTH] = entry.birth();
    slots[at + SIZE] = entry.size();
    slots[at + ADDRESS] = entry.address();
    entry.origin().listed += entry.weight();
    if (++count > mask / 2) {
      grow();
    }
    return old;
  }

  @Nullable Entry remove(long id) {
    int hole = find(id);
    if (isFree(hole)) {
      return null;
    }
    Entry entry = unlist(hole * WIDTH);
    // A later entry moves into the hole if it had to probe past it.
    for (int next = (hole + 1) & mask; !isFree(next); next = (next + 1) & mask) {
      if (((next - home(slots[next * WIDTH + ID])) & mask) >= ((next - hole) & mask)) {
        System.arraycopy(slots, next * WIDTH, slots, hole * WIDTH, WIDTH);
        hole = next;
      }
    }
    slots[hole * WIDTH + ORIGIN_AND_WEIGHT] = 0;
    return entry;
  }

  void removeIf(Predicate<Entry> unwanted) {
    all().stream().filter(unwanted).forEach(entry -> remove(entry.id()));
  }

  List<Entry> all() {
    List<Entry> all = new ArrayList<>(count);
    forEach(all::add);
    return all;
  }

  /** The action must not change the table. */
  void forEach(Consumer<Entry> action) {
    for (int slot = 0; slot <= mask; slot++) {
      if (!isFree(slot)) {
        action.accept(read(slot * WIDTH));
      }
    }
  }

  /** The slot that has this id, or else the free one where it belongs. */
  private int find(long id) {
    int slot = home(id);
    while (!isFree(slot) && slots[slot * WIDTH + ID] != id) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private int home(long id) {
    return (int) BitMixer.mix64(id) & mask;
  }

  private boolean isFree(int slot) {
    return slots[slot * WIDTH + ORIGIN_AND_WEIGHT] == 0;
  }

  private Entry unlist(int at) {
    Entry entry = read(at);
    entry.origin().listed -= entry.weight();
    count--;
    return entry;
  }

  private Entry read(int at) {
    long packed = slots[at + ORIGIN_AND_WEIGHT];
    return new Entry(
        slots[at + ID],
        slots[at + BIRTH],
        slots[at + ADDRESS],
        slots[at + SIZE],
        Float.intBitsToFloat((int) packed),
        origins.get((int) (packed >> 32)));
  }

  private void grow() {
    if (mask + 1 == MOST_SLOTS) {
      throw new Refusal(
          "A run has over 134 million live blocks, which is the limit. Record with sample=512k.");
    }
    long[] old = slots;
    mask = 2 * mask + 1;
    slots = new long[(mask + 1) * WIDTH];
    for (int at = 0; at < old.length; at += WIDTH) {
      if (old[at + ORIGIN_AND_WEIGHT] != 0) {
        System.arraycopy(old, at, slots, find(old[at + ID]) * WIDTH, WIDTH);
      }
    }
  }
}

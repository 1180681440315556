package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.BitMixer;
import dev.memwake.analyzer.model.Refusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The single live blocks whose birth is in the recording.
 *
 * <p>Replay spends most of its time waiting for memory here. So the blocks are rows of one array,
 * where a new block takes the row that was last given up and is still in the cache. A small hash
 * table with linear probing finds them.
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

  /** An unused row has the place of the next unused one here. */
  private static final int ID = 0;

  /** The origin's index above the weight's bits. A weight is never zero, so zero is no block. */
  private static final int ORIGIN_AND_WEIGHT = 1;

  private static final int BIRTH = 2;
  private static final int SIZE = 3;
  private static final int ADDRESS = 4;
  private static final int WIDTH = 5;
  private static final int MOST_BLOCKS = 1 << 27;

  private final List<Origin> origins;

  /** Each has an id's hash above the place of its row. The first row is never used. */
  private long[] slots = new long[16];

  private long[] rows = new long[8 * WIDTH];
  private int rowsEnd = WIDTH;
  private int unusedRow;
  private int count;

  /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private long prefetched;

  BlockTable(List<Origin> origins) {
    this.origins = origins;
  }

  /**
   * Brings this id's slot, and most likely its row, into the cache. The waits of several such calls
   * in a row overlap, which those of {@link #put} and {@link #remove} do not.
   */
  void prefetch(long id) {
    int at = (int) slots[hash(id) & (slots.length - 1)];
    prefetched += rows[at] + rows[at + WIDTH - 1];
  }

  /** Returns the entry that had this id, if any. */
  @Nullable Entry put(Entry entry) {
    int slot = find(entry.id());
    Entry old = slots[slot] == 0 ? null : unlist((int) slots[slot]);
    int at = takeRow();
    slots[slot] = (long) hash(entry.id()) << 32 | at;
    rows[at + ID] = entry.id();
    rows[at + ORIGIN_AND_WEIGHT] =
        (long) entry.origin().index << 32 | Float.floatToRawIntBits(entry.weight());
    rows[at + BIRTH] = entry.birth();
    rows[at + SIZE] = entry.size();
    rows[at + ADDRESS] = entry.address();
    entry.origin().listed += entry.weight();
    if (++count > slots.length / 4) {
      grow();
    }
    return old;
  }

  @Nullable Entry remove(long id) {
    int slot = find(id);
    return slots[slot] == 0 ? null : unlist(vacate(slot));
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
    for (int at = WIDTH; at < rowsEnd; at += WIDTH) {
      if (rows[at + ORIGIN_AND_WEIGHT] != 0) {
        action.accept(read(at));
      }
    }
  }

  /** The slot that has this id, or else the free one where it belongs. */
  private int find(long id) {
    int hash = hash(id);
    int mask = slots.length - 1;
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      long held = slots[slot];
      if (held == 0 || (held >> 32 == hash && rows[(int) held + ID] == id)) {
        return slot;
      }
    }
  }

  private static int hash(long id) {
    return (int) BitMixer.mix64(id);
  }

  /** Frees a slot, and returns the place of its row. */
  private int vacate(int hole) {
    int at = (int) slots[hole];
    int mask = slots.length - 1;
    // A later slot moves into the hole if it had to probe past it.
    for (int next = (hole + 1) & mask; slots[next] != 0; next = (next + 1) & mask) {
      if (((next - (slots[next] >> 32)) & mask) >= ((next - hole) & mask)) {
        slots[hole] = slots[next];
        hole = next;
      }
    }
    slots[hole] = 0;
    return at;
  }

  private int takeRow() {
    int at = unusedRow;
    if (at != 0) {
      unusedRow = (int) rows[at + ID];
      return at;
    }
    if (rowsEnd == rows.length) {
      rows = Arrays.copyOf(rows, 2 * rowsEnd);
    }
    rowsEnd += WIDTH;
    return rowsEnd - WIDTH;
  }

  private Entry unlist(int at) {
    Entry entry = read(at);
    entry.origin().listed -= entry.weight();
    rows[at + ORIGIN_AND_WEIGHT] = 0;
    rows[at + ID] = unusedRow;
    unusedRow = at;
    count--;
    return entry;
  }

  private Entry read(int at) {
    long packed = rows[at + ORIGIN_AND_WEIGHT];
    return new Entry(
        rows[at + ID],
        rows[at + BIRTH],
        rows[at + ADDRESS],
        rows[at + SIZE],
        Float.intBitsToFloat((int) packed),
        origins.get((int) (packed >> 32)));
  }

  private void grow() {
    if (count > MOST_BLOCKS) {
      throw new Refusal(
          "A run has over 134 million live blocks, which is the limit. Record with sample=512k.");
    }
    long[] old = slots;
    slots = new long[2 * old.length];
    int mask = slots.length - 1;
    for (long held : old) {
      if (held != 0) {
        int slot = (int) (held >> 32) & mask;
        while (slots[slot] != 0) {
          slot = (slot + 1) & mask;
        }
        slots[slot] = held;
      }
    }
  }
}

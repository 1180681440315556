package dev.memwake.internal.verdict;

import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.heap.UnsafeMemory;
import java.lang.invoke.MethodHandle;

/**
 * The objects that a search has been to, as 64-bit fingerprints in native memory, so that a large
 * search takes nothing from the program's heap. A slot's place and its 32 bits are both taken from
 * the fingerprint. A table therefore cannot be rehashed, and a full one is followed by another.
 */
final class Visited implements AutoCloseable {
  private static final int FIRST_SLOTS = 1 << 21;
  private static final int LATER_SLOTS = 1 << 24;
  private static final int MOST_TABLES = 4;
  private static final MethodHandle GET = UnsafeAccess.method("getInt", int.class, long.class);
  private static final MethodHandle PUT =
      UnsafeAccess.method("putInt", void.class, long.class, int.class);

  private final long[] tables = new long[MOST_TABLES];
  private final int[] masks = new int[MOST_TABLES];
  private int count;
  private long room;
  private long allowed;

  /** The search has no room for more objects. */
  static final class Full extends RuntimeException {
    private static final long serialVersionUID = 1;

    Full() {
      super(null, null, false, false);
    }
  }

  Visited(long mostObjects) {
    this.allowed = mostObjects;
  }

  /** Returns false if it was there. */
  boolean add(long fingerprint) {
    if (room == 0) {
      addTable();
    }
    long free = freeSlotFor(fingerprint);
    if (free == 0) {
      return false;
    }
    if (allowed-- == 0) {
      throw new Full();
    }
    try {
      PUT.invokeExact(free, markOf(fingerprint));
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
    room--;
    return true;
  }

  boolean contains(long fingerprint) {
    return count > 0 && freeSlotFor(fingerprint) == 0;
  }

  @Override
  public void close() {
    while (count > 0) {
      UnsafeMemory.free(tables[--count]);
    }
  }

  /** The address of the slot where it belongs in the newest table, or zero if any table has it. */
  private long freeSlotFor(long fingerprint) {
    int mark = markOf(fingerprint);
    long slot = 0;
    try {
      for (int table = 0; table < count; table++) {
        int found;
        int index = (int) (fingerprint >>> Integer.SIZE);
        do {
          slot = tables[table] + (long) (index++ & masks[table]) * Integer.BYTES;
          found = (int) GET.invokeExact(slot);
        } while (found != 0 && found != mark);
        if (found == mark) {
          return 0;
        }
      }
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
    return slot;
  }

  private void addTable() {
    long enough = 4 * Long.highestOneBit(Math.min(allowed + 1, FIRST_SLOTS / 4));
    int slots = count == 0 ? (int) enough : LATER_SLOTS;
    long table = count < MOST_TABLES ? UnsafeMemory.allocate((long) slots * Integer.BYTES) : 0;
    if (table == 0) {
      throw new Full();
    }
    UnsafeMemory.fill(table, (long) slots * Integer.BYTES, (byte) 0);
    tables[count] = table;
    masks[count++] = slots - 1;
    // Every later look-up misses in the first table, which is quick only while that is half empty.
    room = count == 1 ? slots / 2 : slots / 4 * 3;
  }

  private static int markOf(long fingerprint) {
    return (int) fingerprint == 0 ? 1 : (int) fingerprint;
  }
}

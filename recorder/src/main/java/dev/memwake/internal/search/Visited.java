package dev.memwake.internal.search;

import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.heap.UnsafeMemory;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a walk from going round in circles. It may take an object for new twice, which only repeats
 * some work, and that makes it cheap in two ways.
 *
 * <p>Most of a large heap is trees, whose nodes are met once. So while the objects of a class show
 * no repeats, only one in 64 is marked, at random. One repeat has them all marked for a while.
 *
 * <p>A mark is 32 bits of a fingerprint, at a place that its other bits give, in native memory. A
 * table therefore cannot be rehashed, and a full one is followed by a larger one.
 */
final class Visited implements AutoCloseable {
  static final int MARKS_AFTER_A_REPEAT = 1 << 16;

  private static final int[] TABLE_SLOTS = {1 << 19, 1 << 22, 1 << 24, 1 << 26, 1 << 27};
  private static final int LONG_ARRAY = 64;
  private static final int ELEMENTS_IN_FINGERPRINT = 8;
  private static final long ODD = 0x9E3779B97F4A7C15L;
  private static final MethodHandle GET = UnsafeAccess.method("getInt", int.class, long.class);
  private static final MethodHandle PUT =
      UnsafeAccess.method("putInt", void.class, long.class, int.class);

  /** So that two walks do not mistake the same object for another. */
  private final long salt = System.nanoTime();

  private final long[] tables = new long[TABLE_SLOTS.length];
  private final int[] masks = new int[TABLE_SLOTS.length];
  private final long mostObjects;
  private final HeapRoom room;
  private int count;
  private long freeSlots;
  private long random = ODD;

  /** A walk that is known to be short gets a small table. */
  Visited(long mostObjects, HeapRoom room) {
    this.room = room;
    this.mostObjects = mostObjects;
  }

  /** Returns false if the walk has been to this object. */
  boolean add(Object object, Layout layout) {
    if (layout.marksDue > 0) {
      layout.marksDue--;
    } else if (!isSampled() && !(object instanceof Object[] array && array.length > LONG_ARRAY)) {
      return true;
    }
    boolean isNew = mark(fingerprint(object, layout));
    if (!isNew) {
      layout.marksDue = MARKS_AFTER_A_REPEAT;
    }
    return isNew;
  }

  @Override
  public void close() {
    while (count > 0) {
      UnsafeMemory.free(tables[--count]);
    }
  }

  private boolean isSampled() {
    random = random * ODD + 1;
    return random >>> 58 == 0;
  }

  private boolean mark(long fingerprint) {
    if (freeSlots == 0) {
      addTable();
    }
    int mark = (int) fingerprint == 0 ? 1 : (int) fingerprint;
    try {
      long slot = 0;
      for (int table = 0; table < count; table++) {
        int found;
        int index = (int) (fingerprint >>> Integer.SIZE);
        do {
          slot = tables[table] + (long) (index++ & masks[table]) * Integer.BYTES;
          found = (int) GET.invokeExact(slot);
        } while (found != 0 && found != mark);
        if (found == mark) {
          return false;
        }
      }
      PUT.invokeExact(slot, mark);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
    freeSlots--;
    return true;
  }

  private void addTable() {
    if (count == TABLE_SLOTS.length) {
      throw new CutShort();
    }
    int slots = (int) Math.min(TABLE_SLOTS[count], 4 * Long.highestOneBit(mostObjects));
    long bytes = (long) slots * Integer.BYTES;
    long table = room.allowsNative(bytes) ? UnsafeMemory.allocate(bytes) : 0;
    if (table == 0) {
      throw new CutShort();
    }
    UnsafeMemory.fill(table, bytes, (byte) 0);
    tables[count] = table;
    masks[count++] = slots - 1;
    // Every later look-up misses in the first table, which is quick only while that is half empty.
    freeSlots = count == 1 ? slots / 2 : slots / 4 * 3;
  }

  /**
   * Among millions of objects, thousands share an identity hash. With those of its children added,
   * two that share a fingerprint also lead to the same places.
   */
  private long fingerprint(Object object, Layout layout) {
    long hash = mix(salt + ((long) layout.hashCode() << 32 | System.identityHashCode(object)));
    if (object instanceof Object[] elements) {
      int wanted = elements.length > LONG_ARRAY ? ELEMENTS_IN_FINGERPRINT : elements.length;
      for (int index = 0; index < elements.length && wanted > 0; index++) {
        Object element = elements[index];
        wanted -= element == null ? 0 : 1;
        hash = withChild(hash, element);
      }
      return mix(hash + elements.length);
    }
    for (Edge edge : layout.references) {
      hash = withChild(hash, edge.referenceIn(object));
    }
    return hash;
  }

  /** A first identity hash is slow to make, so those of objects that lead nowhere are left out. */
  private static long withChild(long hash, @Nullable Object child) {
    if (child instanceof Long number) {
      return mix(hash + number);
    }
    return child == null || child instanceof String || child instanceof Integer
        ? hash
        : mix(hash + System.identityHashCode(child));
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * ODD;
    mixed = (mixed ^ (mixed >>> 29)) * ODD;
    return mixed ^ (mixed >>> 32);
  }
}

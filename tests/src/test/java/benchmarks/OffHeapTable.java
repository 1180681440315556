package benchmarks;

import static programs.memory.Raw.UNSAFE;

import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Updates in a half-full, open-addressed table of random 8-byte keys and values. */
@State(Scope.Thread)
public class OffHeapTable {
  private static final int SLOT_BYTES = 16;

  @Param("1048576")
  public int slots;

  private long table;
  private long[] keys;
  private int next;

  @Setup
  public void fill() {
    table = UNSAFE.allocateMemory((long) slots * SLOT_BYTES);
    UNSAFE.setMemory(table, (long) slots * SLOT_BYTES, (byte) 0);
    keys = new SplittableRandom(1).longs(slots / 2).toArray();
    for (long key : keys) {
      UNSAFE.putLong(slotOf(key), key);
    }
  }

  @Benchmark
  public long update() {
    long key = keys[next++ & (keys.length - 1)];
    long value = slotOf(key) + Long.BYTES;
    long old = UNSAFE.getLong(value);
    UNSAFE.putLong(value, old + key);
    return old;
  }

  private long slotOf(long key) {
    for (int index = Long.hashCode(key * 0x9E3779B97F4A7C15L); ; index++) {
      long slot = table + (long) (index & (slots - 1)) * SLOT_BYTES;
      long found = UNSAFE.getLong(slot);
      if (found == key || found == 0) {
        return slot;
      }
    }
  }
}

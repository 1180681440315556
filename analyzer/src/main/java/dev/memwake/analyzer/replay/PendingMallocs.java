package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.IntObjectHashMap;
import dev.memwake.analyzer.model.event.NativeStack;
import java.util.BitSet;

/** async-profiler's events as they arrive, before their chunk has said which JVM wrote it. */
final class PendingMallocs {
  static final int TIME = 0;
  static final int ADDRESS = 1;

  /** Zero for a free. */
  static final int SIZE = 2;

  static final int STACK = 3;

  final TimeOrder pending = new TimeOrder(STACK + 1);
  final IntObjectHashMap<NativeStack> stacks = new IntObjectHashMap<>();

  private final BitSet noted = new BitSet();
  private final long[] row = new long[STACK + 1];

  void malloc(long time, long address, long size, NativeStack stack) {
    if (!noted.get(stack.id())) {
      noted.set(stack.id());
      stacks.put(stack.id(), stack);
    }
    row[STACK] = stack.id();
    add(time, address, size);
  }

  void free(long time, long address) {
    add(time, address, 0);
  }

  void forgetStacks() {
    stacks.clear();
    noted.clear();
  }

  private void add(long time, long address, long size) {
    row[TIME] = time;
    row[ADDRESS] = address;
    row[SIZE] = size;
    pending.add(row);
  }
}

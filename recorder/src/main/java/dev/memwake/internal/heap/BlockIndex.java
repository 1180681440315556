package dev.memwake.internal.heap;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the block whose memory or guards hold an address, in constant time and with no lock.
 *
 * <p>The address space is cut into cells of 4 KB, again into cells 64 times as large, and so on. A
 * block is listed at the first level whose cells are as large as it is. So it lies in at most two
 * cells, and a cell's sorted list is short enough to copy on each change.
 */
final class BlockIndex {
  private static final int FINEST_SHIFT = 12;
  private static final int SHIFT_PER_LEVEL = 6;
  private static final int LEVEL_BITS = 4;

  private final Map<Long, GuardedBlock[]> cells = new ConcurrentHashMap<>();
  private final AtomicInteger levelsInUse = new AtomicInteger();

  @Nullable GuardedBlock find(long address) {
    for (int levels = levelsInUse.get(); levels != 0; levels &= levels - 1) {
      GuardedBlock[] cell = cells.get(key(address, Integer.numberOfTrailingZeros(levels)));
      if (cell != null) {
        int following = countStartingBy(cell, address);
        if (following > 0 && address < cell[following - 1].high()) {
          return cell[following - 1];
        }
      }
    }
    return null;
  }

  void add(GuardedBlock block) {
    int level = levelOf(block);
    if ((levelsInUse.get() & 1 << level) == 0) {
      levelsInUse.accumulateAndGet(1 << level, (levels, bit) -> levels | bit);
    }
    long first = key(block.low(), level);
    long last = key(block.high() - 1, level);
    cells.compute(first, (key, cell) -> with(cell, block));
    if (last != first) {
      cells.compute(last, (key, cell) -> with(cell, block));
    }
  }

  void remove(GuardedBlock block) {
    int level = levelOf(block);
    long first = key(block.low(), level);
    long last = key(block.high() - 1, level);
    cells.computeIfPresent(first, (key, cell) -> without(cell, block));
    if (last != first) {
      cells.computeIfPresent(last, (key, cell) -> without(cell, block));
    }
  }

  /** Visits each block once, if it is in the index throughout. */
  void forEach(Consumer<GuardedBlock> visitor) {
    cells.forEach(
        (key, cell) -> {
          for (GuardedBlock block : cell) {
            if (key(block.low(), levelOf(block)) == key) {
              visitor.accept(block);
            }
          }
        });
  }

  private static int levelOf(GuardedBlock block) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(block.high() - block.low() - 1);
    return Math.max(0, bits - FINEST_SHIFT + SHIFT_PER_LEVEL - 1) / SHIFT_PER_LEVEL;
  }

  private static long key(long address, int level) {
    long cell = address >>> (FINEST_SHIFT + SHIFT_PER_LEVEL * level);
    return (long) level << (Long.SIZE - LEVEL_BITS) | cell;
  }

  /** The number of blocks in the cell whose front guard starts at or before the address. */
  private static int countStartingBy(GuardedBlock[] cell, long address) {
    int from = 0;
    int to = cell.length;
    while (from < to) {
      int middle = (from + to) >>> 1;
      if (cell[middle].low() <= address) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from;
  }

  private static GuardedBlock[] with(GuardedBlock @Nullable [] cell, GuardedBlock block) {
    if (cell == null) {
      return new GuardedBlock[] {block};
    }
    int place = countStartingBy(cell, block.low());
    GuardedBlock[] longer = Arrays.copyOf(cell, cell.length + 1);
    System.arraycopy(cell, place, longer, place + 1, cell.length - place);
    longer[place] = block;
    return longer;
  }

  private static GuardedBlock @Nullable [] without(GuardedBlock[] cell, GuardedBlock block) {
    int place = Arrays.asList(cell).indexOf(block);
    if (place < 0) {
      return cell;
    }
    if (cell.length == 1) {
      return null;
    }
    GuardedBlock[] shorter = new GuardedBlock[cell.length - 1];
    System.arraycopy(cell, 0, shorter, 0, place);
    System.arraycopy(cell, place + 1, shorter, place, shorter.length - place);
    return shorter;
  }
}

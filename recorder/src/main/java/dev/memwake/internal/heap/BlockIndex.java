package dev.memwake.internal.heap;

import dev.memwake.internal.ledger.Entry;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the block that an address is in, with no lock. A look-up takes no heap, since a free must
 * work when there is none.
 *
 * <p>The address space is cut into cells of 4 KB, again into cells 64 times as large, and so on. A
 * block is listed at the first level whose cells are as large as it is, so it lies in at most two.
 * Cells share a fixed number of sorted lists. That needs no keys, because blocks never overlap.
 */
public final class BlockIndex<E extends Entry> {
  private static final int FINEST_SHIFT = 12;
  private static final int SHIFT_PER_LEVEL = 6;
  private static final int MOST_LISTS = 1 << 17;
  private static final int HEAP_PER_LIST = 4096;
  private static final Entry[] NONE = {};

  private final AtomicReferenceArray<Entry @Nullable []> lists =
      new AtomicReferenceArray<>(
          (int)
              Long.highestOneBit(
                  Math.min(MOST_LISTS, Runtime.getRuntime().maxMemory() / HEAP_PER_LIST)));
  private final AtomicInteger levelsInUse = new AtomicInteger();

  @SuppressWarnings("unchecked") // Only add() fills the lists.
  public @Nullable E find(long address) {
    for (int levels = levelsInUse.get(); levels != 0; levels &= levels - 1) {
      Entry[] list = lists.get(listOf(address, Integer.numberOfTrailingZeros(levels)));
      if (list != null) {
        int following = countStartingBy(list, address);
        if (following > 0 && address < list[following - 1].high()) {
          return (E) list[following - 1];
        }
      }
    }
    return null;
  }

  public void add(E block) {
    int level = levelOf(block);
    if ((levelsInUse.get() & 1 << level) == 0) {
      levelsInUse.accumulateAndGet(1 << level, (levels, bit) -> levels | bit);
    }
    change(block, true);
  }

  /** Returns whether it was there. */
  public boolean remove(E block) {
    return change(block, false);
  }

  /** Visits each block once, if it is in the index throughout. */
  @SuppressWarnings("unchecked") // Only add() fills the lists.
  void forEach(Consumer<E> visitor) {
    for (int index = 0; index < lists.length(); index++) {
      for (Entry block : Objects.requireNonNullElse(lists.get(index), NONE)) {
        if (listOf(block.low(), levelOf(block)) == index) {
          visitor.accept((E) block);
        }
      }
    }
  }

  private boolean change(Entry block, boolean adding) {
    int level = levelOf(block);
    int first = listOf(block.low(), level);
    int last = listOf(block.high() - 1, level);
    if (last != first) {
      change(last, block, adding);
    }
    return change(first, block, adding);
  }

  private boolean change(int index, Entry block, boolean adding) {
    while (true) {
      Entry[] before = lists.get(index);
      Entry[] list = before == null ? NONE : before;
      Entry[] after = adding ? with(list, block) : without(list, block);
      if (after == list || lists.compareAndSet(index, before, after)) {
        return after != list;
      }
    }
  }

  private static int levelOf(Entry block) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(block.high() - block.low() - 1);
    return Math.max(0, bits - FINEST_SHIFT + SHIFT_PER_LEVEL - 1) / SHIFT_PER_LEVEL;
  }

  /** Neighbouring cells get neighbouring lists, and malloc's aligned arenas are kept apart. */
  private int listOf(long address, int level) {
    long cell = address >>> (FINEST_SHIFT + SHIFT_PER_LEVEL * level);
    return (int) (cell + ((cell >>> 14) + level) * 0x9E3779B1L) & (lists.length() - 1);
  }

  /** The number of blocks in the list that start at or before the address. */
  private static int countStartingBy(Entry[] list, long address) {
    int from = 0;
    int to = list.length;
    while (from < to) {
      int middle = (from + to) >>> 1;
      if (list[middle].low() <= address) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from;
  }

  private static Entry[] with(Entry[] list, Entry block) {
    int place = countStartingBy(list, block.low());
    Entry[] longer = Arrays.copyOf(list, list.length + 1);
    System.arraycopy(list, place, longer, place + 1, list.length - place);
    longer[place] = block;
    return longer;
  }

  private static Entry @Nullable [] without(Entry[] list, Entry block) {
    int place = Arrays.asList(list).indexOf(block);
    if (place < 0) {
      return list;
    }
    if (list.length == 1) {
      return null;
    }
    Entry[] shorter = Arrays.copyOf(list, list.length - 1);
    System.arraycopy(list, place + 1, shorter, place, shorter.length - place);
    return shorter;
  }
}

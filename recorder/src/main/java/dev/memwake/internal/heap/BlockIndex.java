package dev.memwake.internal.heap;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the block that an address is in. A look-up takes no lock, and no heap, since a free must
 * work when there is none.
 *
 * <p>The address space is cut into cells of 512 bytes, again into cells 8 times as large, and so
 * on. A block is chained to the cell in which it starts, at the first level whose cells are as
 * large as it is. So few blocks share a cell, and an address need only be sought in its own cell
 * and the one before. Cells share a fixed number of chains, on shelves that are made as needed.
 */
public final class BlockIndex<E extends MemoryBlock> {
  private static final int FINEST_SHIFT = 9;
  private static final int SHIFT_PER_LEVEL = 3;
  private static final int SHELF_SHIFT = 8;
  private static final int MOST_SHELVES = 1 << 14;

  /** The ledger takes at most one block for about this much heap, so chains stay short. */
  private static final int HEAP_PER_CHAIN = 2048;

  private final AtomicReferenceArray<@Nullable Shelf> shelves =
      new AtomicReferenceArray<>(
          (int)
              Long.highestOneBit(
                  Math.min(
                      MOST_SHELVES,
                      Runtime.getRuntime().maxMemory() / (HEAP_PER_CHAIN << SHELF_SHIFT) + 1)));
  private final AtomicInteger levelsInUse = new AtomicInteger();

  /** Counts the blocks that were put back, each of which may lead a reader off its chain. */
  private final AtomicInteger returns = new AtomicInteger();

  /** Its monitor guards changes to its chains. */
  private static final class Shelf {
    final AtomicReferenceArray<@Nullable MemoryBlock> chains =
        new AtomicReferenceArray<>(1 << SHELF_SHIFT);
  }

  @SuppressWarnings("unchecked") // Only add() fills the chains.
  public @Nullable E find(long address) {
    while (true) {
      int before = returns.get();
      for (int levels = levelsInUse.get(); levels != 0; levels &= levels - 1) {
        int level = Integer.numberOfTrailingZeros(levels);
        long cell = address >>> shiftOf(level);
        MemoryBlock block = findIn(chainOf(cell, level), address);
        block = block != null ? block : findIn(chainOf(cell - 1, level), address);
        if (block != null) {
          return (E) block;
        }
      }
      if (before == returns.get()) {
        return null;
      }
    }
  }

  public void add(E block) {
    int level = levelOf(block);
    if ((levelsInUse.get() & 1 << level) == 0) {
      levelsInUse.accumulateAndGet(1 << level, (levels, bit) -> levels | bit);
    }
    int chain = chainOf(block.low() >>> shiftOf(level), level);
    Shelf shelf = shelves.get(chain >>> SHELF_SHIFT);
    while (shelf == null) {
      shelves.compareAndSet(chain >>> SHELF_SHIFT, null, new Shelf());
      shelf = shelves.get(chain >>> SHELF_SHIFT);
    }
    synchronized (shelf) {
      block.next = shelf.chains.get(placeOf(chain));
      shelf.chains.setRelease(placeOf(chain), block);
    }
  }

  /** Adds a block that was removed. */
  void putBack(E block) {
    returns.incrementAndGet();
    add(block);
  }

  /** Returns whether it was there. */
  public boolean remove(E block) {
    int level = levelOf(block);
    int chain = chainOf(block.low() >>> shiftOf(level), level);
    Shelf shelf = shelves.get(chain >>> SHELF_SHIFT);
    if (shelf == null) {
      return false;
    }
    synchronized (shelf) {
      MemoryBlock each = shelf.chains.get(placeOf(chain));
      if (each == block) {
        shelf.chains.setRelease(placeOf(chain), block.next);
        return true;
      }
      while (each != null && each.next != block) {
        each = each.next;
      }
      if (each != null) {
        each.next = block.next;
      }
      return each != null;
    }
  }

  /** Visits each block once, if it is in the index throughout. */
  @SuppressWarnings("unchecked") // Only add() fills the chains.
  void forEach(Consumer<E> visitor) {
    for (int index = 0; index < shelves.length(); index++) {
      Shelf shelf = shelves.get(index);
      if (shelf != null) {
        blocksOn(shelf).forEach(block -> visitor.accept((E) block));
      }
    }
  }

  private static List<MemoryBlock> blocksOn(Shelf shelf) {
    List<MemoryBlock> blocks = new ArrayList<>();
    synchronized (shelf) {
      for (int place = 0; place < shelf.chains.length(); place++) {
        for (MemoryBlock each = shelf.chains.get(place); each != null; each = each.next) {
          blocks.add(each);
        }
      }
    }
    return blocks;
  }

  private @Nullable MemoryBlock findIn(int chain, long address) {
    Shelf shelf = shelves.get(chain >>> SHELF_SHIFT);
    MemoryBlock block = shelf == null ? null : shelf.chains.get(placeOf(chain));
    while (block != null
        && address != block.address()
        && (address < block.low() || address >= block.high())) {
      block = block.next;
    }
    return block;
  }

  private static int levelOf(MemoryBlock block) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(block.high() - block.low() - 1);
    return Math.max(0, bits - FINEST_SHIFT + SHIFT_PER_LEVEL - 1) / SHIFT_PER_LEVEL;
  }

  private static int shiftOf(int level) {
    return Math.min(Long.SIZE - 1, FINEST_SHIFT + SHIFT_PER_LEVEL * level);
  }

  /** Neighbouring cells get neighbouring chains, and malloc's aligned arenas are kept apart. */
  private int chainOf(long cell, int level) {
    long spread = cell + ((cell >>> 16) + level) * 0x9E3779B1L;
    return (int) spread & ((shelves.length() << SHELF_SHIFT) - 1);
  }

  private static int placeOf(int chain) {
    return chain & ((1 << SHELF_SHIFT) - 1);
  }
}

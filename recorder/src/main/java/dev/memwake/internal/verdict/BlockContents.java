package dev.memwake.internal.verdict;

import dev.memwake.format.SourceNames;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.LongConsumer;

/** Finds the blocks whose only address is inside another block, as in an off-heap list or tree. */
final class BlockContents {
  private static final int BUFFER_BYTES = 1 << 14;

  private final Quarry quarry;
  private final HeapWalker walker;
  private final Deque<Integer> unread = new ArrayDeque<>();
  private final Step pointer =
      new Step(long.class, long.class, new Fields.Slot("pointer", 0, false, true), true);

  BlockContents(Quarry quarry, HeapWalker walker) {
    this.quarry = quarry;
    this.walker = walker;
  }

  /** Reads each block that is held, for as long as some address is missing. */
  void follow() throws IOException {
    for (int index = 0; index < quarry.entries.size() && quarry.missesAddresses(); index++) {
      Entry entry = quarry.entries.get(index);
      if (quarry.routeTo(index) != null && entry.address() != 0 && mayHoldPointers(entry)) {
        unread.add(index);
      }
    }

    while (!unread.isEmpty() && quarry.missesAddresses()) {
      int index = unread.remove();
      Route route = Objects.requireNonNull(quarry.routeTo(index));
      read(quarry.entries.get(index), word -> note(word, route));
    }
  }

  private void note(long word, Route route) {
    walker.checkTime();
    int index = quarry.at(word, true);
    if (index >= 0 && quarry.routeTo(index) == null) {
      quarry.found(index, route.along(pointer), true);
      unread.add(index);
    }
  }

  /** What one block of a C library leads to is that library's business, and no pile of Java's. */
  private static boolean mayHoldPointers(Entry entry) {
    Origin origin = entry.origin();
    return origin.ownership() != Ownership.LIBRARY
        && !origin.blockType().source().equals(SourceNames.MALLOC)
        && !origin.blockType().source().equals("mapping");
  }

  /**
   * C may have freed a block that has no guards. The kernel fails where a plain read would crash.
   */
  private static void read(Entry entry, LongConsumer reader) throws IOException {
    if (entry instanceof GuardedBlock guarded) {
      guarded.readWords(reader);
      return;
    }
    ByteBuffer buffer =
        ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, Math.max(0, entry.size())));
    buffer.order(ByteOrder.nativeOrder());
    try (RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "r")) {
      memory.seek(entry.address());
      for (long left = entry.size(); left >= Long.BYTES; left -= BUFFER_BYTES) {
        int length = (int) Math.min(left, BUFFER_BYTES);
        memory.readFully(buffer.array(), 0, length);
        for (int at = 0; at + Long.BYTES <= length; at += Long.BYTES) {
          reader.accept(buffer.getLong(at));
        }
      }
    } catch (FileNotFoundException notLinux) {
      throw notLinux;
    } catch (IOException unmapped) {
      // It was freed, and so holds nothing.
    }
  }
}

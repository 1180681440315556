package dev.memwake.agent.source.malloc;

import dev.memwake.format.MallocFrames;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.process.Mapping;
import dev.memwake.internal.process.Mappings;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/**
 * Looks through the process's native memory for the addresses of some blocks. It reads by way of
 * the kernel, which fails where a plain read of unmapped memory would crash.
 */
final class PointerScan {
  private static final Duration LIMIT = Duration.ofSeconds(10);

  /** The JDK reads this much with no malloc, which would leave copies of addresses about. */
  private static final int PAGE_BYTES = 4096;

  // The Java heap has the ledger's own copy of each address. It lies low, or else is large.
  private static final long ABOVE_A_LOW_HEAP = 1L << 36;
  private static final long LARGEST_RANGE = 128 << 20;

  /** The holder of a block whose address was found, but perhaps only as a stale copy. */
  static final String ELSEWHERE = "";

  private final List<MallocEntry> blocks;
  private final long[] starts;
  private final Map<MallocEntry, String> holders = new HashMap<>();
  private final Deque<MallocEntry> unread = new ArrayDeque<>();
  private final ByteBuffer buffer = ByteBuffer.allocate(PAGE_BYTES).order(ByteOrder.nativeOrder());
  private final long deadline = System.nanoTime() + LIMIT.toNanos();
  private final RandomAccessFile memory;

  /** The address of the page that is in the buffer. */
  private long page;

  private PointerScan(List<MallocEntry> wanted, RandomAccessFile memory) {
    this.blocks = wanted.stream().sorted(Comparator.comparingLong(Entry::address)).toList();
    this.starts = blocks.stream().mapToLong(Entry::address).toArray();
    this.memory = memory;
  }

  /**
   * The blocks that were found, each with the library whose static data leads to it, or else {@link
   * #ELSEWHERE}: in a thread's stack or thread-locals, a library's own pool, or free memory.
   */
  static Map<MallocEntry, String> holdersOf(List<MallocEntry> blocks)
      throws IOException, TimeoutException {
    try (RandomAccessFile memory = new RandomAccessFile("/proc/self/mem", "r")) {
      PointerScan scan = new PointerScan(blocks, memory);
      scan.everywhere(Mappings.withoutSizes(Mappings.Range.NONE));
      return scan.holders;
    }
  }

  private void everywhere(List<Mapping> mappings) throws TimeoutException {
    List<Mapping> others = new ArrayList<>();
    Mapping before = null;
    for (Mapping mapping : mappings.stream().filter(Mapping::isPrivateWritable).toList()) {
      // A library's zeroed data follows the rest of it, and has no name.
      Mapping file =
          before != null && before.end() == mapping.start() && mapping.path().isEmpty()
              ? before
              : mapping;
      if (mapping.size() <= LARGEST_RANGE && mapping.start() >= ABOVE_A_LOW_HEAP) {
        // The JDK's libraries keep no block of the program's, but their tables can look as if.
        if (file.use() == Mapping.Use.FILE
            && !file.path().startsWith(System.getProperty("java.home") + "/lib/")) {
          readRoot(mapping, MallocFrames.fileName(file.path()));
        } else {
          others.add(mapping);
        }
      }
      before = mapping;
    }
    for (Mapping mapping : others) {
      readRoot(mapping, ELSEWHERE);
    }
  }

  /** Reads what lies between the wanted blocks, and then those of them that this leads to. */
  private void readRoot(Mapping mapping, String holder) throws TimeoutException {
    long from = mapping.start();
    for (int index = Math.max(0, indexAtOrBelow(from));
        index < starts.length && starts[index] < mapping.end();
        index++) {
      read(from, starts[index], holder);
      from = Math.max(from, wordAtOrAbove(blocks.get(index).high()));
    }
    read(from, mapping.end(), holder);
    for (MallocEntry block = unread.poll(); block != null; block = unread.poll()) {
      read(wordAtOrAbove(block.address()), block.high(), holder);
    }
  }

  private void read(long from, long to, String holder) throws TimeoutException {
    try {
      for (long at = from; to - at >= Long.BYTES; at += Long.BYTES) {
        if ((at & -PAGE_BYTES) != page) {
          load(at & -PAGE_BYTES);
        }
        note(buffer.getLong((int) (at - page)), holder);
      }
    } catch (IOException unmapped) {
      // It is gone, and so holds nothing.
    }
  }

  private void load(long start) throws IOException, TimeoutException {
    if (System.nanoTime() - deadline > 0) {
      throw new TimeoutException("it took too long");
    }
    page = 0;
    memory.seek(start);
    memory.readFully(buffer.array());
    page = start;
  }

  /** glibc's pointer to a free chunk can be to the last word of the block before it. */
  private void note(long word, String holder) {
    int index = word < starts[0] ? -1 : indexAtOrBelow(word);
    if (index >= 0) {
      MallocEntry block = blocks.get(index);
      boolean inside = word == block.address() || word < block.high() - Long.BYTES;
      if (inside && holders.putIfAbsent(block, holder) == null) {
        unread.add(block);
      }
    }
  }

  private static long wordAtOrAbove(long address) {
    return (address + Long.BYTES - 1) & -Long.BYTES;
  }

  private int indexAtOrBelow(long address) {
    int place = Arrays.binarySearch(starts, address);
    return place >= 0 ? place : -place - 2;
  }
}

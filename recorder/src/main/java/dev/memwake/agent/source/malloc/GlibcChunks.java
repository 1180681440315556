package dev.memwake.agent.source.malloc;

import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * Reads what glibc's malloc keeps around a block. The word before a block is the size of its chunk,
 * with a flag for whether the chunk below is in use. If that is free, the word before has its size.
 * A small chunk that waits in a thread's cache or a fast bin keeps those words as they were, and
 * has a link to the next of its size in the block's first word.
 *
 * <p>No lock is taken, so a block is called free only on what cannot be true of one in use.
 */
final class GlibcChunks implements ChunkState.Reader {
  private static final int WORD = Long.BYTES;
  private static final int ALIGNMENT = 16;
  private static final int PAGE_SHIFT = 12;
  private static final int ADDRESS_BITS = 48;
  private static final int SMALLEST_CHUNK = 32;
  private static final int LARGEST_IN_A_FAST_BIN = 128;
  private static final int LARGEST_IN_A_CACHE = 1040;

  private static final long BELOW_IN_USE = 1;
  private static final long MAPPED = 2;
  private static final long OTHER_ARENA = 4;
  private static final long FLAGS = 7;

  /** No chunk in an arena is this large, so a word that says so is the program's data. */
  private static final long TOO_LARGE = 1L << 36;

  /** Two for the thread's cache, and one that no allocator of size classes would fit by chance. */
  private static final long[] PROBE_SIZES = {600, 904, 5000};

  /** Native Memory Tracking puts a header before each of the JVM's blocks, and a footer after. */
  private static final int TRACKING_HEADER = 16;

  private final LongUnaryOperator wordAt;
  private final long cacheKey;

  /**
   * Reads the chunks in some memory.
   *
   * @param wordAt gives zero for an address that is not mapped
   * @param cacheKey the second word of every block in a thread's cache, from glibc 2.34 on, or zero
   */
  GlibcChunks(LongUnaryOperator wordAt, long cacheKey) {
    this.wordAt = wordAt;
    this.cacheKey = cacheKey;
  }

  /**
   * Tries a few blocks, since no library's name would tell which malloc the process has. If they
   * are not glibc's, the result says {@link ChunkState#UNKNOWN} of every block.
   */
  static ChunkState.Reader probe(
      LongUnaryOperator wordAt, LongUnaryOperator malloc, LongConsumer free) {
    long[] blocks = Arrays.stream(PROBE_SIZES).map(malloc).toArray();
    GlibcChunks chunks = new GlibcChunks(wordAt, 0);
    boolean plain = chunks.areChunks(blocks, 0);
    boolean tracked = !plain && chunks.areChunks(blocks, TRACKING_HEADER);
    for (long block : blocks) {
      free.accept(block);
    }
    if (!plain && !tracked) {
      return (address, size) -> ChunkState.UNKNOWN;
    }
    int keyOffset = WORD - (tracked ? TRACKING_HEADER : 0);
    long key = chunks.word(blocks[0] + keyOffset);
    // The key is random. Before 2.34 it is an address, which differs from thread to thread.
    boolean isKey = key == chunks.word(blocks[1] + keyOffset) && key >>> ADDRESS_BITS != 0;
    return isKey ? new GlibcChunks(wordAt, key) : chunks;
  }

  @Override
  public ChunkState stateOf(long address, long size) {
    long header = word(address - WORD);
    long chunk = header & ~FLAGS;
    if ((header & MAPPED) != 0) {
      boolean endsAtAPage = (address - 2 * WORD + chunk) % (1 << PAGE_SHIFT) == 0;
      return endsAtAPage && chunk > size ? ChunkState.IN_USE : ChunkState.FREE;
    }
    if (!fits(chunk, size) || (word(address - WORD + chunk) & BELOW_IN_USE) == 0) {
      return ChunkState.FREE;
    }
    // Another thread may be taking the chunk below just now, so one reading is not enough.
    if ((header & BELOW_IN_USE) == 0
        && IntStream.range(0, 2).allMatch(reading -> isInsideTheChunkBelow(address, chunk))) {
      return ChunkState.FREE;
    }
    return chunk > LARGEST_IN_A_CACHE ? ChunkState.IN_USE : stateOfSmall(address, chunk);
  }

  private boolean areChunks(long[] blocks, int header) {
    return IntStream.range(0, blocks.length)
        .allMatch(i -> fits(chunkSizeOf(blocks[i] - header), PROBE_SIZES[i] + header));
  }

  /** glibc leaves a remainder with the chunk if that is too small to be worth splitting off. */
  private static boolean fits(long chunk, long size) {
    long least = Math.max(SMALLEST_CHUNK, (size + WORD + ALIGNMENT - 1) & -ALIGNMENT);
    return chunk % ALIGNMENT == 0 && chunk >= least && chunk <= least + SMALLEST_CHUNK;
  }

  /** A chunk that is merged with both its neighbours leaves its own header and the next as is. */
  private boolean isInsideTheChunkBelow(long address, long chunk) {
    long distance = word(address - 2 * WORD);
    if (distance < SMALLEST_CHUNK || distance >= TOO_LARGE || distance % ALIGNMENT != 0) {
      return false;
    }
    long below = word(address - WORD - distance);
    return (below & (ALIGNMENT - 1) & ~OTHER_ARENA) == BELOW_IN_USE
        && below > distance + chunk
        && below < TOO_LARGE;
  }

  /** malloc clears the cache's key as it hands a block out, but leaves the link. */
  private ChunkState stateOfSmall(long address, long chunk) {
    long first = word(address);
    // From glibc 2.32 on, a link is masked with the number of its own page.
    long link = first ^ (address >>> PAGE_SHIFT);
    if (cacheKey == 0) {
      boolean linked = isLink(link, chunk) || isLink(first, chunk);
      return linked ? ChunkState.PERHAPS_FREE : ChunkState.IN_USE;
    }
    if (!isLink(link, chunk)) {
      return ChunkState.IN_USE;
    }
    if (word(address + WORD) == cacheKey) {
      return ChunkState.FREE;
    }
    return chunk <= LARGEST_IN_A_FAST_BIN ? ChunkState.PERHAPS_FREE : ChunkState.IN_USE;
  }

  /** A cache links to a block, and a fast bin to the start of its chunk. */
  private boolean isLink(long link, long chunk) {
    return link == 0
        || (link % ALIGNMENT == 0
            && (chunkSizeOf(link) == chunk || chunkSizeOf(link + 2 * WORD) == chunk));
  }

  private long chunkSizeOf(long block) {
    return word(block - WORD) & ~FLAGS;
  }

  private long word(long address) {
    return wordAt.applyAsLong(address);
  }
}

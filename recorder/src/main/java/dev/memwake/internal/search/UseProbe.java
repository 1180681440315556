package dev.memwake.internal.search;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Learns whether the blocks of a site that has stopped making them are still being used, as a
 * pool's are and a leak's are not. It looks for a change in the first bytes of a few of them. The
 * agent's hooks add the reads and the calls that they see.
 */
public final class UseProbe {
  private static final int MOST_ORIGINS = 64;
  private static final int BLOCKS_AT_EACH_END = 16;
  private static final int BYTES_OF_EACH = 64;

  private Map<Origin, Long> checksums = Map.of();

  /** Compares these origins' blocks with what they held the last time. */
  public synchronized void look(List<Origin> origins) {
    Map<Origin, Long> before = checksums;
    checksums = new HashMap<>();
    List<Origin> inMemory =
        origins.stream()
            .filter(origin -> origin.blockType().isRawMemory())
            .limit(MOST_ORIGINS)
            .toList();
    if (inMemory.isEmpty()) {
      return;
    }
    try (NativeReader reader = new NativeReader()) {
      for (Origin origin : inMemory) {
        long checksum = checksumOf(origin.liveEntriesAtEachEnd(BLOCKS_AT_EACH_END), reader);
        checksums.put(origin, checksum);
        Long earlier = before.get(origin);
        // The upper half tells whether they are the same blocks.
        if (earlier != null && earlier != checksum && earlier >> 32 == checksum >> 32) {
          origin.stats().noteUse();
        }
      }
    } catch (IOException noPipe) {
      // Nothing is learned, as for blocks that are never written.
    }
  }

  private static long checksumOf(List<Entry> blocks, NativeReader reader) throws IOException {
    int ids = 0;
    int[] contents = {0};
    for (Entry block : blocks) {
      ids = 31 * ids + Long.hashCode(block.id());
      if (block.address() != 0) {
        reader.forEachWord(
            block.address(),
            block.address() + Math.min(block.size(), BYTES_OF_EACH),
            word -> contents[0] = 31 * contents[0] + (int) (word ^ 31 * (word >>> 32)));
      }
    }
    return (long) ids << 32 | Integer.toUnsignedLong(contents[0]);
  }
}

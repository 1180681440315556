package dev.memwake.internal.search;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Learns whether blocks that stay are still being used, as a pool's are and a leak's are not. It
 * looks for a change in the first bytes of a few of them. The agent's hooks add the reads and the
 * calls that they see.
 */
public final class UseProbe {
  private static final int MOST_ORIGINS = 64;
  private static final int BLOCKS_AT_EACH_END = 16;
  private static final int BYTES_OF_EACH = 64;

  /** By block id. */
  private Map<Long, Long> checksums = Map.of();

  /** Compares some blocks of these origins with what they held the last time. */
  public synchronized void look(List<Origin> origins) {
    Map<Long, Long> before = checksums;
    checksums = new HashMap<>();
    List<Entry> blocks =
        origins.stream()
            .filter(origin -> origin.blockType().isRawMemory())
            .limit(MOST_ORIGINS)
            .flatMap(origin -> origin.liveEntriesAtEachEnd(BLOCKS_AT_EACH_END).stream())
            .filter(block -> block.address() != 0)
            .toList();
    if (blocks.isEmpty()) {
      return;
    }
    try (NativeReader reader = new NativeReader()) {
      for (Entry block : blocks) {
        long[] sum = {0};
        long end = block.address() + Math.min(block.size(), BYTES_OF_EACH);
        reader.forEachWord(block.address(), end, word -> sum[0] = 31 * sum[0] + word);
        checksums.put(block.id(), sum[0]);
        if (before.getOrDefault(block.id(), sum[0]) != sum[0]) {
          block.noteUse();
        }
      }
    } catch (IOException noPipe) {
      // Nothing is learned, as for blocks that are never written.
    }
  }
}

package dev.memwake.internal.search;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Origins;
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

  /** Blocks from several stacks may make one pile, so an origin with fewer than a pile counts. */
  private static final int LEAST_BLOCKS = 4;

  /** Most of the blocks of an origin that releases much are merely in flight. */
  private static final int LEAST_BLOCKS_IF_CHURNING = 16;

  // A long life needs no evidence from each of its seconds.
  private static final int TICKS_ALL_PROBED = 64;
  private static final int TICKS_PER_LATER_PROBE = 8;

  private final Origins origins;
  private int ticks;

  /** By block id. */
  private Map<Long, Long> checksums = Map.of();

  public UseProbe(Origins origins) {
    this.origins = origins;
  }

  /** Call it at each tick. Returns whether it looked at any raw memory. */
  public synchronized boolean lookIfDue() {
    return (++ticks < TICKS_ALL_PROBED || ticks % TICKS_PER_LATER_PROBE == 0) && look();
  }

  /** Compares some blocks with what they held the last time. Returns false if there are none. */
  public synchronized boolean look() {
    Map<Long, Long> before = checksums;
    checksums = new HashMap<>();
    List<Entry> blocks =
        origins.all().stream()
            .filter(UseProbe::mayBeCapacity)
            .limit(MOST_ORIGINS)
            .flatMap(origin -> origin.liveEntriesAtEachEnd(BLOCKS_AT_EACH_END).stream())
            .filter(block -> block.address() != 0)
            .toList();
    if (blocks.isEmpty()) {
      return false;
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
    return true;
  }

  private static boolean mayBeCapacity(Origin origin) {
    boolean churns = origin.stats().releases() > origin.liveCount();
    return origin.needsRelease()
        && origin.blockType().isRawMemory()
        && origin.liveCount() >= (churns ? LEAST_BLOCKS_IF_CHURNING : LEAST_BLOCKS);
  }
}

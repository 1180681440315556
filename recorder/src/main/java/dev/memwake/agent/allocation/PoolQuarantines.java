package dev.memwake.agent.allocation;

import dev.memwake.internal.ledger.Entry;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the released buffers that wait inside a pool's chunks. The chunk is live, so only the
 * pool's source knows of them.
 */
public final class PoolQuarantines {
  private static final int REGION_SHIFT = 18;
  private static final int REGIONS = 1 << 15;

  /** Where such a buffer has ever been, so that other memory needs no look-up. It takes no lock. */
  private final boolean[] regions = new boolean[REGIONS];

  private volatile @Nullable LongFunction<@Nullable Entry> finder;

  public void findWith(LongFunction<@Nullable Entry> finder) {
    this.finder = finder;
  }

  /** Call it before a range enters a quarantine. C's blocks are noted too, having no poison. */
  public void expect(long low, long high) {
    for (long region = low >>> REGION_SHIFT; region <= (high - 1) >>> REGION_SHIFT; region++) {
      if (!regions[(int) region & (REGIONS - 1)]) {
        regions[(int) region & (REGIONS - 1)] = true;
      }
    }
  }

  boolean isExpected(long address) {
    return regions[(int) (address >>> REGION_SHIFT) & (REGIONS - 1)];
  }

  @Nullable Entry find(long address) {
    if (!isExpected(address)) {
      return null;
    }
    LongFunction<@Nullable Entry> known = finder;
    return known == null ? null : known.apply(address);
  }
}

package dev.memwake.internal.search;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Says whether a pointer in native memory that leads deep into a block may hold it. One or two are
 * often left from what {@code malloc} had there before. A linked structure or a slab has many.
 */
final class InnerPointers {
  private static final int LARGEST_HEADER = 32;
  private static final int MANY = 8;

  private final Map<Origin, Integer> seenInThisRun = new HashMap<>();
  private final Set<Origin> withMany = new HashSet<>();

  /** A later run also believes those that the last one met before it knew that they were many. */
  void beginRun() {
    seenInThisRun.clear();
  }

  boolean believes(long word, Entry block) {
    long offset = word - block.address();
    // A program may keep only the address after a header, or the first that is aligned.
    boolean isDeep =
        offset < block.size() && offset > Math.max(LARGEST_HEADER, Long.lowestOneBit(word));
    Origin origin = block.origin();
    // A sample has too few siblings to tell, and C points into its own blocks as it likes.
    if (!isDeep || origin.isEstimated() || block.isBornInC()) {
      return true;
    }
    if (seenInThisRun.merge(origin, 1, Integer::sum) >= MANY) {
      withMany.add(origin);
    }
    return withMany.contains(origin);
  }
}

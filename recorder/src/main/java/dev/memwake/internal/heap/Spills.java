package dev.memwake.internal.heap;

import dev.memwake.format.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes a long overflow that has run through its own guard and into the next block. That is
 * one bug, and the next block is not to blame for it.
 */
final class Spills {
  /** How far apart malloc's header and padding, and the JVM's own, can put adjacent blocks. */
  private static final int NEIGHBOUR_GAP = 96;

  private final BlockIndex<GuardedBlock> index;

  Spills(BlockIndex<GuardedBlock> index) {
    this.index = index;
  }

  /**
   * Whether a fault on a block is the far end of its neighbour's overflow.
   *
   * @param entering whether the fault is an access that touches the block's lowest byte
   */
  boolean explains(GuardedBlock block, Kind kind, boolean entering) {
    GuardedBlock below = below(block);
    if (below == null || !below.isOverrun() || !block.markSpilledInto(entering)) {
      return false;
    }
    // Neighbours from one site most likely have the same bug, and each should count.
    return kind != Kind.OVERFLOW || !below.origin().equals(block.origin());
  }

  private @Nullable GuardedBlock below(GuardedBlock block) {
    for (long distance = 1; distance <= NEIGHBOUR_GAP; distance += Span.ALIGNMENT) {
      GuardedBlock neighbour = index.find(block.low() - distance);
      if (neighbour != null) {
        return neighbour;
      }
    }
    return null;
  }
}

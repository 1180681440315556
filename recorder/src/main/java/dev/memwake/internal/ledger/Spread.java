package dev.memwake.internal.ledger;

/** The number of blocks in a group, and the ranges of their sizes and ids. */
record Spread(long blocks, long smallest, long largest, long firstId, long lastId) {
  static final Spread NONE = new Spread(0, Long.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, 0);

  static Spread of(Entry block) {
    return new Spread(1, block.size(), block.size(), block.id(), block.id());
  }

  Spread plus(Spread other) {
    return new Spread(
        blocks + other.blocks,
        Math.min(smallest, other.smallest),
        Math.max(largest, other.largest),
        Math.min(firstId, other.firstId),
        Math.max(lastId, other.lastId));
  }

  /** Where sizes vary, any up to twice the largest fits. A small block can distort no total. */
  boolean fitsSize(long size) {
    return smallest == largest ? size == smallest : size <= 2 * largest;
  }

  /** Whether an id lies among theirs, or within so many of their usual steps from them. */
  boolean isWithin(long steps, long id) {
    return Math.max(firstId - id, id - lastId) <= steps * step();
  }

  /** The mean distance between their ids. */
  double step() {
    return Math.max(1, (lastId - firstId) / (double) Math.max(1, blocks - 1));
  }
}

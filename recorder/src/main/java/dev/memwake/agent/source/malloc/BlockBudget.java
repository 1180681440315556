package dev.memwake.agent.source.malloc;

/**
 * Keeps the live blocks to a few megabytes of heap, by saying how coarsely a new one is sampled.
 * The call sites that have the most blocks are thinned first, so that small ones stay exact.
 *
 * <p>A new block of a crowded site stands for a fixed share of that site's bytes. So their number
 * grows with the logarithm of those bytes, and no block that is tracked need ever be dropped.
 */
final class BlockBudget {
  /** At some 250 bytes each. */
  static final int BLOCKS = 20_000;

  /** However little room is left, a block stands for no more than one part in this many. */
  private static final int FEWEST_PARTS = 32;

  private static final int SITES_SHARING_THE_ROOM = 32;

  private int liveBlocks;
  private double liveBytes;

  /** One block in so many bytes is to be kept. Zero while there is room for all. */
  double intervalAt(CallSite site) {
    if (liveBlocks < BLOCKS / 2) {
      return 0;
    }
    int room = BLOCKS - liveBlocks;
    double ofSite = site.liveBytes / Math.max(FEWEST_PARTS, room / SITES_SHARING_THE_ROOM);
    // Very many sites can fill the room with a few blocks each.
    double ofAll = room < BLOCKS / 4 ? liveBytes / Math.max(FEWEST_PARTS, room) : 0;
    return Math.max(ofSite, ofAll);
  }

  void add(Allocation block) {
    count(block, 1);
  }

  void remove(Allocation block) {
    count(block, -1);
  }

  private void count(Allocation block, int change) {
    liveBlocks += change;
    liveBytes += change * block.weightedBytes();
    block.site.liveBlocks += change;
    block.site.liveBytes += change * block.weightedBytes();
  }
}

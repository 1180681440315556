package dev.memwake.analyzer.model;

import dev.memwake.format.State;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Single live blocks, oldest first.
 *
 * @param complete false if some live blocks are missing, or if lost events leave the list in doubt
 */
public record BlockList(boolean complete, List<Block> blocks) {
  /**
   * One live block.
   *
   * @param id unique within its run; a block from async-profiler has its address
   * @param size may be {@link Amount#UNKNOWN}
   * @param weight the number of blocks that it stands for: 1 unless sampled
   */
  public record Block(
      String run,
      long id,
      long address,
      long size,
      float weight,
      Duration age,
      String site,
      String source,
      State state,
      @Nullable String test,
      Stack stack) {}
}

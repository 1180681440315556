package dev.memwake.format;

/**
 * Turns async-profiler's mallocs and frees into the lives of blocks. The events have addresses but
 * no ids, so only their order in time says which malloc a free belongs to.
 *
 * @param <C> what is known of the code that made a call, such as its stack
 */
public final class MallocPairing<C> {
  /** The live blocks, by their addresses. */
  public interface Blocks<C> {
    /** No live block has this address. The new one stands for {@code weight} blocks. */
    void begin(long time, long address, long size, float weight, C caller);

    /** Ends the block at this address, if there is one. */
    void free(long time, long address, C caller);

    /** The same, where no free was recorded. */
    void end(long time, long address);
  }

  private final Blocks<C> blocks;
  private final long interval;

  /** The profiler kept one malloc in every {@code interval} bytes, or all if that is zero. */
  public MallocPairing(Blocks<C> blocks, long interval) {
    this.blocks = blocks;
    this.interval = interval;
  }

  /**
   * Takes the next event, which is a free if its size is zero. A free is stamped after it happens,
   * so it may end the next block at its address. That loses a block, and invents none.
   */
  public void accept(long time, long address, long size, C caller) {
    if (size <= 0) {
      blocks.free(time, address, caller);
      return;
    }
    // An address that is handed out again was freed, seen or not.
    blocks.end(time, address);
    // The profiler picks the block in which each interval ends.
    blocks.begin(time, address, size, Math.max(1, (float) interval / size), caller);
  }
}

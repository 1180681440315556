package dev.memwake.agent.source.malloc;

/**
 * The profiler stops for some milliseconds each time that its file is changed, and sees no free
 * meanwhile.
 *
 * @param atExit whether the program's work was over, but for that of its daemon threads
 */
record Pause(long start, boolean atExit) {
  /** Whether a block that was live as the pause began might well have been freed in it. */
  boolean mayHideFreeOf(Allocation block) {
    return block.stack.freesAt(start - block.birth)
        && (!atExit || block.stack.wasActiveAfter(start));
  }
}

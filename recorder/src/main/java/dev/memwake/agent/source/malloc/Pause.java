package dev.memwake.agent.source.malloc;

/**
 * The profiler stops for some milliseconds each time that its file is changed, and sees no free
 * meanwhile.
 */
record Pause(long start, Reason reason) {
  /** Why the file was changed. */
  enum Reason {
    /** It was full, so C was busy and pauses are frequent. */
    FULL,
    ROUTINE,
    /** The program's work was over, but for that of its daemon threads. */
    EXIT
  }

  /** Whether a block that was live as the pause began might well have been freed in it. */
  boolean mayHideFreeOf(Allocation block) {
    return block.stack.freesAt(start - block.birth)
        && (reason != Reason.EXIT || block.stack.wasActiveAfter(start));
  }
}

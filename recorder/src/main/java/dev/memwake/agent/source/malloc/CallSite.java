package dev.memwake.agent.source.malloc;

/**
 * A place in C that calls malloc, whichever line of Java led there, and what has been seen of its
 * blocks. Unlike a whole stack it is cheap to tell, so every tracked malloc has one.
 */
final class CallSite {
  /** Whether the JVM takes the memory for itself. */
  final boolean inJvm;

  /** Of its live blocks, as their weights make them. */
  double liveBytes;

  int liveBlocks;

  private volatile long longestLife = -1;
  private volatile boolean quietSinceBusyPause;

  CallSite(boolean inJvm) {
    this.inJvm = inJvm;
  }

  void noteMalloc() {
    if (quietSinceBusyPause) {
      quietSinceBusyPause = false;
    }
  }

  void noteFree(long life) {
    if (life > longestLife) {
      longestLife = life;
    }
  }

  /** The profiler has stopped to change its file, at a time when C was busy. */
  void noteBusyPause() {
    quietSinceBusyPause = true;
  }

  /**
   * Whether the profiler may have missed a block's free, for when the allocator cannot say. It may
   * if it has seen none here, since they may all go past its hooks. It may if one call could have
   * freed them all in a pause, as the close of a database does, where a leak would have gone on.
   * And it may if the block met a pause at an age at which others are freed.
   */
  boolean mayHideFree(long ageAtFirstPause) {
    return longestLife < 0 || quietSinceBusyPause || ageAtFirstPause <= 2 * longestLife;
  }
}

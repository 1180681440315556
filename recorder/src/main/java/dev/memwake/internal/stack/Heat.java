package dev.memwake.internal.stack;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Says whether the blocks of one line still need whole stacks. A line is hot once thousands of its
 * blocks have been released, so one whose blocks only pile up never is.
 *
 * <p>It takes no lock, and a hot line is seldom written to. A race only moves a threshold a little.
 */
public final class Heat {
  /** For stacks that are always taken whole. */
  static final Heat NEVER = new Heat(Long.MAX_VALUE);

  static final int FIRST_RELEASES = 4096;

  /** A hot line still gives one block in this many whole stacks, picked at random. */
  private static final int BLOCKS_PER_SAMPLE = 512;

  private static final int LEAST_RELEASES_AFTER_A_RISE = 1 << 10;
  private static final int MOST_RELEASES_AFTER_A_RISE = 1 << 20;

  private long releases;
  private long coldUntil;
  private long suspectUntil;

  Heat(long coldUntil) {
    this.coldUntil = coldUntil;
  }

  public boolean isCold() {
    return releases < coldUntil || releases < suspectUntil;
  }

  /** Whether the next block can do without whole stacks. */
  boolean sparesNextBlock() {
    if (isCold()) {
      return false;
    }
    boolean sampled = ThreadLocalRandom.current().nextInt(BLOCKS_PER_SAMPLE) == 0;
    if (sampled) {
      releases += BLOCKS_PER_SAMPLE;
    }
    return !sampled;
  }

  public void countRelease() {
    if (this != NEVER && isCold()) {
      releases++;
    }
  }

  /** A bug that took this many blocks to show is likely to show again within as many more. */
  public void noteFault() {
    coldUntil = Math.max(coldUntil, 2 * releases);
  }

  /** The same for a block that may be a leak, until {@link #clearSuspicion}. */
  public void suspect() {
    suspectUntil = 2 * releases;
  }

  public void clearSuspicion() {
    suspectUntil = 0;
  }

  /** More of its blocks are live than ever before, and it took this many births to get there. */
  public void noteRise(long births) {
    long wait =
        Math.max(LEAST_RELEASES_AFTER_A_RISE, Math.min(2 * births, MOST_RELEASES_AFTER_A_RISE));
    coldUntil = Math.max(coldUntil, releases + wait);
  }
}

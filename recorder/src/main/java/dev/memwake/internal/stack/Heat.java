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

  private static final int RELEASES_WHILE_RISING = 1024;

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

  /** More of its blocks are live than ever before, as at the start of a burst of leaks. */
  public void noteRise() {
    coldUntil = Math.max(coldUntil, releases + RELEASES_WHILE_RISING);
  }
}

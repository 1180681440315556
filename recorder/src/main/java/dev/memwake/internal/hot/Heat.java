package dev.memwake.internal.hot;

import java.util.concurrent.ThreadLocalRandom;

/**
 * The state of one line that allocates. It grows hot by releases, so one whose blocks only pile up
 * never does. It then stays hot, but has its stacks walked again while it is under suspicion.
 *
 * <p>Births and releases take no lock, and seldom write to a hot line. A race only moves a
 * threshold a little.
 */
public final class Heat {
  static final int FIRST_RELEASES = 4096;

  /** A hot line still gives one block in this many whole stacks, picked at random. */
  private static final int BLOCKS_PER_SAMPLE = 512;

  private static final int LEAST_RELEASES_AFTER_A_RISE = 1 << 10;
  private static final int MOST_RELEASES_AFTER_A_RISE = 1 << 20;

  private final String line;

  private long releases;
  private long walkUntil = FIRST_RELEASES;
  private long suspectUntil;

  /**
   * Numbers the spells of suspicion, each of which lasts while any list of blocks has a part in it.
   */
  private long spell;

  private int suspects;
  private boolean inLibrary;

  Heat(String line) {
    this.line = line;
  }

  /** As a frame: the site's, or that of the library's call which the site's blocks come through. */
  public String line() {
    return line;
  }

  public boolean isHot() {
    return releases >= FIRST_RELEASES;
  }

  /** Whether it has been seen to make blocks for sites other than itself. */
  public boolean isInLibrary() {
    return inLibrary;
  }

  public void countRelease() {
    if (needsWalks()) {
      releases++;
    }
  }

  /** A bug that took this many blocks to show is likely to show again within as many more. */
  public void noteFault() {
    walkUntil = Math.max(walkUntil, 2 * releases);
  }

  /** Whether the next block can do without whole stacks. */
  boolean sparesNextBlock() {
    if (needsWalks()) {
      return false;
    }
    boolean sampled = ThreadLocalRandom.current().nextInt(BLOCKS_PER_SAMPLE) == 0;
    if (sampled) {
      releases += BLOCKS_PER_SAMPLE;
    }
    return !sampled;
  }

  private boolean needsWalks() {
    return releases < walkUntil || releases < suspectUntil;
  }

  void markAsInLibrary() {
    inLibrary = true;
  }

  /** As {@link #noteFault}, for blocks that may be leaks. The result is for {@link #clear}. */
  synchronized long suspect() {
    if (!stillHas(spell)) {
      spell++;
      suspects = 0;
      suspectUntil = 2 * releases;
    }
    suspects++;
    return spell;
  }

  boolean stillHas(long suspicion) {
    return suspicion == spell && releases < suspectUntil;
  }

  synchronized void clear(long suspicion) {
    if (suspicion == spell && --suspects == 0) {
      suspectUntil = 0;
    }
  }

  /** More of its blocks are live than ever before, and it took this many births to get there. */
  void noteRise(long births) {
    long wait =
        Math.max(LEAST_RELEASES_AFTER_A_RISE, Math.min(2 * births, MOST_RELEASES_AFTER_A_RISE));
    walkUntil = Math.max(walkUntil, releases + wait);
  }
}

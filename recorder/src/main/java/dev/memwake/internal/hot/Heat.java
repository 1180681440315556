package dev.memwake.internal.hot;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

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

  /** A library's line walks this many blocks of each size, give or take a clash in the table. */
  private static final byte FIRST_OF_A_SIZE = Byte.MAX_VALUE;

  private static final int SIZE_SLOT_BITS = 8;

  private final String line;

  private long releases;
  private long walkUntil = FIRST_RELEASES;
  private long suspectUntil;

  /**
   * Numbers the spells of suspicion, each of which lasts while any list of blocks has a part in it.
   */
  private long spell;

  private int suspects;

  /** Null unless the line is a library's. There an unusual size is the sign of another caller. */
  private byte @Nullable [] birthsBySize;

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
    return birthsBySize != null;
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
  boolean sparesNextBlock(long size) {
    return !countIfUnusual(size)
        && !needsWalks()
        && ThreadLocalRandom.current().nextInt(BLOCKS_PER_SAMPLE) != 0;
  }

  /** Blocks without walks count in batches, at birth, so that threads seldom write to the line. */
  void countSpared(int blocks) {
    releases += blocks;
  }

  private boolean countIfUnusual(long size) {
    byte[] births = birthsBySize;
    int slot = (int) ((size * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SIZE_SLOT_BITS));
    int seen = births == null ? FIRST_OF_A_SIZE : births[slot];
    if (births != null && seen < FIRST_OF_A_SIZE) {
      births[slot] = (byte) (seen + 1);
    }
    return seen < FIRST_OF_A_SIZE;
  }

  private boolean needsWalks() {
    return releases < walkUntil || releases < suspectUntil;
  }

  void markAsInLibrary() {
    if (birthsBySize == null) {
      birthsBySize = new byte[1 << SIZE_SLOT_BITS];
    }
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

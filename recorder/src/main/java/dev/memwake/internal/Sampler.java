package dev.memwake.internal;

import dev.memwake.internal.ledger.Entry;
import java.util.function.DoubleSupplier;

/**
 * Picks one thread's blocks by bytes. The gaps between picked bytes are exponential, so no pattern
 * of allocation can fall into step with them, and a new thread starts without bias.
 */
public final class Sampler {
  /** A handle of unknown size counts as this share of the interval, so 1 in 64 is picked. */
  private static final int HANDLES_PER_INTERVAL = 64;

  /** Spreads a hash code over all 64 bits. */
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final long interval;
  private final DoubleSupplier uniform;
  private double bytesToNextPick;

  /**
   * Makes a sampler for one thread.
   *
   * @param interval the mean bytes between picks, or zero to pick every block
   * @param uniform gives random numbers from 0, inclusive, to 1
   */
  public Sampler(long interval, DoubleSupplier uniform) {
    this.interval = interval;
    this.uniform = uniform;
    this.bytesToNextPick = nextGap();
  }

  /** Returns the number of blocks that this one stands for, or zero if it is not picked. */
  public float weigh(long size) {
    if (interval == 0) {
      return 1;
    }
    double bytes = bytesOf(size);
    bytesToNextPick -= bytes;
    return bytesToNextPick > 0 ? 0 : pick(bytes);
  }

  /**
   * The same for a block that is an object. The object's identity is the draw, so one that is
   * offered again, as by each of its constructors, gets the same answer and no second chance.
   */
  public float weigh(Object object, long size) {
    if (interval == 0) {
      return 1;
    }
    double chance = chanceOf(bytesOf(size));
    double draw = ((System.identityHashCode(object) * GOLDEN_RATIO) >>> 11) * 0x1p-53;
    return draw < chance ? (float) (1 / chance) : 0;
  }

  /**
   * Passes over a block of known size, unless {@link #weigh} would pick it. Then it changes nothing
   * and returns true, and the caller must weigh the block.
   */
  public boolean isDue(long size) {
    double left = bytesToNextPick - Math.max(size, 1);
    if (left > 0) {
      bytesToNextPick = left;
    }
    return left <= 0;
  }

  private float pick(double bytes) {
    bytesToNextPick = nextGap();
    return (float) (1 / chanceOf(bytes));
  }

  private double bytesOf(long size) {
    return size == Entry.UNKNOWN_SIZE
        ? (double) interval / HANDLES_PER_INTERVAL
        : Math.max(size, 1);
  }

  private double chanceOf(double bytes) {
    return -Math.expm1(-bytes / interval);
  }

  private double nextGap() {
    return -Math.log1p(-uniform.getAsDouble()) * interval;
  }
}

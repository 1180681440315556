package dev.memwake.analyzer.model;

import java.util.Collection;
import java.util.Comparator;
import java.util.function.Function;

/**
 * A number of blocks and their requested size.
 *
 * @param bytes the sum of the sizes that are known, or {@link #UNKNOWN} if none is
 */
public record Amount(long blocks, long bytes) {
  /** A size or an offset that is not known, as the events write it. */
  public static final long UNKNOWN = Long.MIN_VALUE;

  public static final Amount NONE = new Amount(0, 0);

  public static final Comparator<Amount> LARGEST_FIRST =
      Comparator.comparingLong(Amount::knownBytes).thenComparingLong(Amount::blocks).reversed();

  public static <T> Amount sum(Collection<T> rows, Function<T, Amount> amount) {
    return rows.stream().map(amount).reduce(NONE, Amount::plus);
  }

  public boolean sized() {
    return bytes != UNKNOWN;
  }

  /** The bytes, with an unknown size as zero. */
  public long knownBytes() {
    return sized() ? bytes : 0;
  }

  public Amount plus(Amount other) {
    if (equals(NONE) || other.equals(NONE)) {
      return equals(NONE) ? other : this;
    }
    long sum = sized() || other.sized() ? knownBytes() + other.knownBytes() : UNKNOWN;
    return new Amount(blocks + other.blocks, sum);
  }

  /** What is left without a part of it. */
  public Amount minus(Amount part) {
    return part.blocks >= blocks
        ? NONE
        : new Amount(blocks - part.blocks, sized() ? bytes - part.knownBytes() : UNKNOWN);
  }
}

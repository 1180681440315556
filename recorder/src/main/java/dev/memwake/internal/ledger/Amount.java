package dev.memwake.internal.ledger;

/** A number of blocks and their bytes. Both are fractions where blocks are sampled. */
public record Amount(double blocks, double bytes) {
  static final Amount NONE = new Amount(0, 0);

  public boolean isEmpty() {
    return blocks == 0;
  }

  Amount plus(Amount other) {
    return new Amount(blocks + other.blocks, bytes + other.bytes);
  }
}

package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;

/** A running count of blocks and bytes, which are fractions where blocks are sampled. */
final class Tally {
  double blocks;
  double bytes;

  void add(double moreBlocks, double moreBytes) {
    blocks += moreBlocks;
    bytes += moreBytes;
  }

  void add(Amount amount) {
    add((double) amount.blocks(), (double) amount.knownBytes());
  }

  void add(Tally other, int sign) {
    add(sign * other.blocks, sign * other.bytes);
  }

  void set(Tally other) {
    blocks = other.blocks;
    bytes = other.bytes;
  }

  Amount amount(boolean sized) {
    long count = Math.round(blocks);
    if (count <= 0) {
      return Amount.NONE;
    }
    return new Amount(count, sized ? Math.max(0, Math.round(bytes)) : Amount.UNKNOWN);
  }
}

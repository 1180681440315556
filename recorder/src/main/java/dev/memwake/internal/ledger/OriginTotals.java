package dev.memwake.internal.ledger;

/**
 * One origin's share of what is live, was ever allocated, and was live at the ledger's peak. The
 * origin's monitor guards it.
 */
final class OriginTotals {
  private final Peak peak;

  private double blocks;
  private double bytes;
  private double allocatedBlocks;
  private double allocatedBytes;

  // As they were at the peak with this number, if they have changed since.
  private long peakNumber;
  private double blocksAtPeak;
  private double bytesAtPeak;

  OriginTotals(Peak peak) {
    this.peak = peak;
  }

  Amount live() {
    return new Amount(blocks, bytes);
  }

  Amount allocated() {
    return new Amount(allocatedBlocks, allocatedBytes);
  }

  Amount atPeak() {
    return peakNumber == peak.number() ? new Amount(blocksAtPeak, bytesAtPeak) : live();
  }

  void countBirth(Entry entry) {
    allocatedBlocks += entry.weight();
    allocatedBytes += entry.weightedBytes();
  }

  /** Adds or takes out an entry. It needs no heap, since a free must work when there is none. */
  void move(Entry entry, int sign, boolean leavesNone) {
    long number = peak.number();
    if (peakNumber != number) {
      peakNumber = number;
      blocksAtPeak = blocks;
      bytesAtPeak = bytes;
    }
    // Starting again from zero keeps the rounding errors of weights from piling up.
    blocks = leavesNone ? 0 : blocks + sign * entry.weight();
    bytes = leavesNone ? 0 : bytes + sign * entry.weightedBytes();
  }
}

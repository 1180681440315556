package dev.memwake.internal.ledger;

/**
 * How much a scope has allocated. Pools and static initializers are left out, since which test pays
 * for them depends on the order of the tests.
 */
public final class Usage {
  private long blocks;
  private long bytes;
  private long peakBytes;

  Usage() {}

  public synchronized long blocks() {
    return blocks;
  }

  public synchronized long peakBytes() {
    return peakBytes;
  }

  synchronized void add(Entry entry) {
    if (counts(entry)) {
      blocks++;
      bytes += Math.max(0, entry.size());
      peakBytes = Math.max(peakBytes, bytes);
    }
  }

  synchronized void remove(Entry entry) {
    if (counts(entry)) {
      bytes -= Math.max(0, entry.size());
    }
  }

  private static boolean counts(Entry entry) {
    return entry.origin().nature().isAskedForAt(entry.origin().stack());
  }
}

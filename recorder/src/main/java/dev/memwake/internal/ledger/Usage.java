package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import org.jspecify.annotations.Nullable;

/**
 * How much a scope has allocated. Pools and static initializers are left out, since which test pays
 * for them depends on the order of the tests.
 */
public final class Usage {
  private long blocks;
  private long bytes;
  private long peakBytes;
  private @Nullable Stack peakReachedAt;

  public synchronized long blocks() {
    return blocks;
  }

  public synchronized long peakBytes() {
    return peakBytes;
  }

  public synchronized @Nullable Stack peakReachedAt() {
    return peakReachedAt;
  }

  public synchronized void add(Entry entry) {
    if (counts(entry)) {
      blocks++;
      bytes += Math.max(0, entry.size());
      if (bytes > peakBytes) {
        peakBytes = bytes;
        peakReachedAt = entry.origin().stack();
      }
    }
  }

  public synchronized void remove(Entry entry) {
    if (counts(entry)) {
      bytes -= Math.max(0, entry.size());
    }
  }

  private static boolean counts(Entry entry) {
    return entry.origin().blockType().isAskedForAt(entry.origin().stack());
  }
}

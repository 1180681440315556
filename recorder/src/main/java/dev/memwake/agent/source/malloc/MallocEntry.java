package dev.memwake.agent.source.malloc;

import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;

/** A block from {@code malloc}. */
final class MallocEntry extends Entry {
  private final Allocation allocation;
  private final long firstPause;

  MallocEntry(Birth birth, Allocation allocation, long firstPause) {
    // No search is to look for the JVM's own blocks, or into them.
    super(birth, allocation.site.inJvm ? 0 : allocation.address);
    this.allocation = allocation;
    this.firstPause = firstPause;
  }

  @Override
  public long delay() {
    return System.nanoTime() - (isLive() ? allocation.birth : allocation.death);
  }

  @Override
  public long nativeCall() {
    return allocation.call;
  }

  @Override
  public boolean mayBeReleasedUnseen() {
    return switch (allocation.chunk) {
      case IN_USE -> false;
      case FREE, PERHAPS_FREE -> true;
      case UNKNOWN -> allocation.site.mayHideFree(firstPause - allocation.birth);
    };
  }
}

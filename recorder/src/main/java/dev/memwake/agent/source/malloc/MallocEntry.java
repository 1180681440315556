package dev.memwake.agent.source.malloc;

import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;

/** A block from {@code malloc}. */
final class MallocEntry extends Entry {
  final Allocation allocation;
  private final Pause firstPause;

  MallocEntry(Birth birth, Allocation allocation, Pause firstPause) {
    super(birth, allocation.address);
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
    return allocation.stack.mayBeFreedByJava()
        || allocation.stack.mayHaveEndedInAPause()
        || firstPause.mayHideFreeOf(allocation);
  }
}

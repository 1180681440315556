package dev.memwake.agent.source.netty;

import dev.memwake.agent.allocation.PoolQuarantines;
import dev.memwake.internal.heap.BlockIndex;
import dev.memwake.internal.heap.MemoryBlock;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;

/**
 * The addresses of a released direct buffer, by which a stale view of it is recognized. It is in an
 * index only, and never in the ledger.
 */
final class QuarantinedMemory extends MemoryBlock implements PoolQuarantines.Slice {
  private final Entry buffer;
  private final BlockIndex<QuarantinedMemory> index;

  QuarantinedMemory(Entry buffer, long address, int size, BlockIndex<QuarantinedMemory> index) {
    super(
        new Birth(buffer.id(), buffer.origin(), Ledger.thisThread(), "", size, 1, false), address);
    this.buffer = buffer;
    this.index = index;
  }

  @Override
  public Entry buffer() {
    return buffer;
  }

  void leaveIndex() {
    index.remove(this);
  }
}

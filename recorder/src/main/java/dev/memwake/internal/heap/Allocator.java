package dev.memwake.internal.heap;

import dev.memwake.internal.ledger.Fault;
import java.util.List;

/** Whoever allocated a guarded block. Only the same allocator may free it. */
public interface Allocator {
  /** The block's memory has gone back to the system. Any faults are already in the ledger. */
  void evicted(GuardedBlock block, List<Fault> faults);

  /** Whether it may have been made for just a few blocks, which then keep it on the heap. */
  default boolean isShortLived() {
    return false;
  }
}

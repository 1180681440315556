package dev.memwake.agent.allocation;

import dev.memwake.internal.Recorder;

/** The tracked blocks that have an address, by who allocated them. */
public record NativeBlocks(
    GuardedAllocations guarded,
    Reallocations reallocations,
    ForeignHeap foreign,
    NativeMappings mappings,
    UnmappedRanges unmapped,
    PoolQuarantines pooled) {
  public static NativeBlocks of(Recorder recorder) {
    PoolQuarantines pooled = new PoolQuarantines();
    ForeignHeap foreign = new ForeignHeap(recorder, pooled);
    GuardedAllocations guarded = new GuardedAllocations(recorder, foreign);
    UnmappedRanges unmapped = new UnmappedRanges(recorder.heap().watched());
    return new NativeBlocks(
        guarded,
        new Reallocations(recorder, foreign, guarded),
        foreign,
        new NativeMappings(recorder.ledger(), unmapped),
        unmapped,
        pooled);
  }

  /** Whether the address is in one of them, live or lately released. */
  public boolean contain(long address) {
    return foreign.find(address) != null || guarded.contains(address) || unmapped.had(address);
  }
}

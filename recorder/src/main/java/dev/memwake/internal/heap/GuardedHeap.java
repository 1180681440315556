package dev.memwake.internal.heap;

import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Cause;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.ledger.Sighting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Allocates and frees guarded blocks, for the library and the agent alike. Each fault goes into the
 * ledger before it is returned, so that it is recorded whatever the caller does with it.
 */
public final class GuardedHeap {
  /** What is kept of a block that is too large for the quarantine: enough to own its address. */
  private static final long STUB_BYTES = 4096;

  /** No system has more, and sums of such sizes cannot overflow. */
  private static final long MOST_BYTES = 1L << 56;

  private final Ledger ledger;
  private final Quarantine quarantine;
  private final NativeMemory memory;
  private final int guard;
  private final BlockIndex index = new BlockIndex();
  private final Spills spills = new Spills(index);

  public GuardedHeap(Ledger ledger, Quarantine quarantine, NativeMemory memory, int guard) {
    this.ledger = ledger;
    this.quarantine = quarantine;
    this.memory = memory;
    this.guard = guard;
  }

  /**
   * Allocates a block, which the caller must fill, seal and admit to the ledger. Returns null if
   * the system has no such memory.
   *
   * @param capacity the bytes that may be written before the block is sealed: at least its size
   * @param alignment a power of two
   */
  public @Nullable GuardedBlock allocate(
      Birth birth, long capacity, long alignment, Keeper keeper) {
    if (capacity > MOST_BYTES || alignment > MOST_BYTES) {
      return null;
    }
    long step = Math.max(alignment, Span.ALIGNMENT);
    long front = roundUp(guard, Span.ALIGNMENT) + step - Span.ALIGNMENT;
    long length = roundUp(front + Math.max(capacity, birth.size() + guard), Long.BYTES);
    Span span = memory.allocate(length);
    if (span == null) {
      quarantine.flush();
      span = memory.allocate(length);
    }
    if (span == null) {
      return null;
    }
    long address = roundUp(span.start() + guard, step);
    GuardedBlock block = new GuardedBlock(birth, address, this, span, keeper);
    index.add(block);
    return block;
  }

  /** The live or quarantined block whose memory or guards hold the address. */
  public @Nullable GuardedBlock find(long address) {
    return index.find(address);
  }

  /** Frees a block into the quarantine. Returns its damage, or that it was freed before. */
  public List<Fault> free(GuardedBlock block, Sighting at) {
    if (!ledger.release(block, at)) {
      Fault fault = Fault.doubleFree(block, at);
      ledger.report(fault);
      return List.of(fault);
    }
    List<Fault> faults = check(block, at);
    if (block.bytesHeld() <= quarantine.budget() || block.size() <= STUB_BYTES) {
      block.poison();
    } else if (!shrink(block)) {
      return faults;
    }
    quarantine.admit(block, block.bytesHeld());
    return faults;
  }

  /** Refuses the free of an address that is not the start of one of this keeper's blocks. */
  public Fault refuse(@Nullable GuardedBlock block, long address, Keeper keeper, Sighting at) {
    Fault fault = Fault.invalidFree(block, address, at);
    ledger.report(fault);
    if (block != null && block.keeper() == keeper) {
      ledger.excuse(block);
    }
    return fault;
  }

  /** Checks the guards of a live block, or the poison of a quarantined one. */
  public List<Fault> check(GuardedBlock block, @Nullable Sighting at) {
    List<Fault> faults = block.inspect(at);
    if (!faults.isEmpty()) {
      faults = faults.stream().filter(f -> !spills.explains(block, f.kind(), false)).toList();
      faults.forEach(ledger::report);
    }
    return faults;
  }

  /**
   * Checks a read or a write, before it happens, against the block that it starts or ends in.
   * Returns null if it is sound. The fault is not yet in the ledger, and has no stack.
   */
  public @Nullable Fault judgeAccess(long address, long length, Cause cause) {
    long end = address + length;
    GuardedBlock block = index.find(address);
    if (block == null) {
      block = index.find(end - 1);
    }
    Fault fault = block == null ? null : block.judgeAccess(address, end, cause);
    if (block == null || fault == null) {
      return null;
    }
    return spills.explains(block, fault.kind(), address <= block.low()) ? null : fault;
  }

  public void checkAll() {
    index.forEach(block -> check(block, null));
  }

  /** Checks a quarantined block's poison and gives its memory back. Does nothing to any other. */
  public void evict(GuardedBlock block, @Nullable Sighting at) {
    if (!block.isPoisoned()) {
      return;
    }
    List<Fault> faults = check(block, at);
    if (block.retire()) {
      // Out of the index first: the system may hand the address to another thread at once.
      index.remove(block);
      block.freeSpan();
      block.keeper().evicted(block, faults);
    }
  }

  int guard() {
    return guard;
  }

  private boolean shrink(GuardedBlock block) {
    index.remove(block);
    if (!block.shrink(STUB_BYTES)) {
      block.keeper().evicted(block, List.of());
      return false;
    }
    index.add(block);
    return true;
  }

  private static long roundUp(long value, long powerOfTwo) {
    return (value + powerOfTwo - 1) & -powerOfTwo;
  }
}

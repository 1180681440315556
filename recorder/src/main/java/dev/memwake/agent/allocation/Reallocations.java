package dev.memwake.agent.allocation;

import static dev.memwake.agent.allocation.GuardedAllocations.PROGRAM;
import static dev.memwake.agent.allocation.GuardedAllocations.RAW;
import static dev.memwake.agent.allocation.GuardedAllocations.inWords;
import static dev.memwake.agent.allocation.GuardedAllocations.orOutOfMemory;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Bridge;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Trace;

/** Stands in for {@code reallocateMemory}, whose old block may be guarded, C's or unknown. */
public final class Reallocations {
  private final Ledger ledger;
  private final GuardedHeap heap;
  private final ForeignHeap foreignHeap;
  private final GuardedAllocations allocations;

  Reallocations(Recorder recorder, ForeignHeap foreignHeap, GuardedAllocations allocations) {
    this.ledger = recorder.ledger();
    this.heap = recorder.heap();
    this.foreignHeap = foreignHeap;
    this.allocations = allocations;
  }

  /** Returns the block's new address, unless the JDK is to do the work. */
  public long reallocate(SourceContext context, long address, long bytes) {
    if (bytes <= 0 || bytes > Long.MAX_VALUE - Long.BYTES) {
      return Bridge.NOT_HANDLED;
    }
    GuardedBlock old = heap.find(address);
    if (old == null) {
      return reallocateUnguarded(context, address, bytes);
    }
    boolean whole = old.isLive() && old.address() == address && old.allocator() == PROGRAM;
    long resized = whole && !heap.isWorthMoving(old, bytes) ? resize(context, old, bytes) : 0;
    if (resized != 0) {
      return resized;
    }
    long moved = context.isTracking() ? allocations.allocate(context, bytes) : 0;
    moved = moved != 0 ? moved : orOutOfMemory(context, UnsafeMemory.allocate(bytes), bytes);
    GuardedBlock successor = heap.find(moved);
    if (successor != null) {
      heap.noteMove(old, successor);
    }
    handOver(context, address, moved, bytes);
    return moved;
  }

  /**
   * Ends a {@code realloc} by C's allocator, which was kept from the old block if it is guarded.
   */
  public void handOver(SourceContext context, long address, long moved, long bytes) {
    GuardedBlock old = heap.find(address);
    if (old != null && moved != 0) {
      if (old.isLive() && old.address() == address) {
        UnsafeMemory.copy(address, moved, Math.min(bytes, old.size()));
      }
      allocations.free(context, old, address, PROGRAM);
    }
  }

  /** A small block gets guards now. Copying a large one would touch all its pages. */
  private long reallocateUnguarded(SourceContext context, long address, long bytes) {
    boolean refused = foreignHeap.find(address) != null && allocations.free(context, address);
    long old = refused ? 0 : address;
    if (!context.isTracking()
        || (old != 0 && !context.births().isSampling() && bytes > Entry.LARGE)) {
      return refused
          ? orOutOfMemory(context, UnsafeMemory.allocate(bytes), bytes)
          : Bridge.NOT_HANDLED;
    }
    if (old != 0 && context.births().isSampling()) {
      long moved = orOutOfMemory(context, UnsafeMemory.reallocate(old, inWords(bytes)), bytes);
      context.inHook(() -> foreignHeap.allocated(context, RAW, moved, bytes));
      return moved;
    }
    long moved = allocations.allocate(context, bytes);
    if (moved == 0) {
      return refused
          ? orOutOfMemory(context, UnsafeMemory.allocate(bytes), bytes)
          : Bridge.NOT_HANDLED;
    }
    if (old != 0) {
      // Only the system knows the old size, so the memory is resized before it is copied.
      long resized = UnsafeMemory.reallocate(old, bytes);
      if (resized == 0) {
        allocations.free(context, moved);
      }
      UnsafeMemory.copy(orOutOfMemory(context, resized, bytes), moved, bytes);
      UnsafeMemory.free(resized);
    }
    return moved;
  }

  /** Returns zero if the system cannot resize it. It keeps its guards even if it is not tracked. */
  private long resize(SourceContext context, GuardedBlock old, long bytes) {
    if (allocations.isRefused(context)) {
      return orOutOfMemory(context, 0, bytes);
    }
    long[] address = {0};
    context.inHook(
        () -> {
          Trace at = Trace.onThisThread(context.stacks().atBirth(context.thread(), bytes));
          Birth birth =
              context.isTracking() ? context.births().birth(RAW, bytes, 1, at.stack()) : null;
          GuardedBlock block =
              heap.resize(old, birth != null ? birth : ledger.rebirth(old, bytes, 1), at);
          address[0] = block == null ? 0 : block.address();
          if (block != null && birth != null) {
            ledger.admit(block);
          }
        });
    return address[0];
  }
}

package dev.memwake.agent.allocation;

import dev.memwake.agent.hooks.PendingAllocation;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.ThreadState;
import dev.memwake.agent.weave.Call;
import dev.memwake.format.Fills;
import dev.memwake.internal.OnError;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.Allocator;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.verdict.Shortages;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for {@code Unsafe}'s allocator. Direct buffers and arenas take their memory from it
 * too, so their sources say here what the next allocation on their thread is for.
 */
public final class GuardedAllocations {
  static final BlockType RAW = BlockType.memory("unsafe", Ownership.PROGRAM);

  /** Blocks that the program frees by address. */
  static final Allocator PROGRAM = (block, faults) -> {};

  /** Blocks that a JDK class frees for its buffer or arena. */
  private static final Allocator JDK = (block, faults) -> {};

  private final Recorder recorder;
  private final Ledger ledger;
  private final GuardedHeap heap;
  private final ForeignHeap foreignHeap;
  private final List<LongConsumer> holders = new CopyOnWriteArrayList<>();

  GuardedAllocations(Recorder recorder, ForeignHeap foreignHeap) {
    this.recorder = recorder;
    this.ledger = recorder.ledger();
    this.heap = recorder.heap();
    this.foreignHeap = foreignHeap;
  }

  /** Tells a source that holds direct memory back when the JDK is about to count more bytes. */
  public void whenRoomIsNeeded(LongConsumer holder) {
    holders.add(holder);
  }

  /** Says that the JDK is about to count this many bytes against its direct-memory limit. */
  public void makeRoom(long bytes) {
    for (LongConsumer holder : holders) {
      holder.accept(bytes);
    }
  }

  /** Says that this thread's next allocation is for a block of this type and size. */
  public void expect(SourceContext context, BlockType blockType, long size) {
    if (context.isTracking()) {
      context.thread().pending = new PendingAllocation(context, blockType, size);
    }
  }

  /** Ends what {@link #expect} began, once the JDK has zeroed the block and given it its owner. */
  public void deliver(SourceContext context, long address, Object owner) {
    PendingAllocation pending = withdraw(context);
    Entry block = pending == null ? null : pending.block;
    if (block instanceof GuardedBlock guarded && guarded.address() == address) {
      guarded.seal();
      ledger.watch(block, owner);
    } else if (block != null && !(block instanceof GuardedBlock)) {
      ledger.watch(block, owner);
    } else if (block != null || (pending != null && pending.bypassedUnsafe())) {
      context.switchOff("this JDK does not take each block straight from Unsafe");
    }
  }

  /** Ends what {@link #expect} began, when the JDK has thrown. */
  public void cancel(SourceContext context) {
    withdraw(context);
  }

  /** Returns a tracked block's address, or zero to let the JDK allocate. */
  public long allocate(SourceContext context, long bytes) {
    if (bytes > 0 && isRefused(context)) {
      return orOutOfMemory(context, 0, bytes);
    }
    try {
      ThreadState thread = context.thread();
      PendingAllocation pending = thread.pending;
      if (pending != null && !pending.reachedUnsafe) {
        pending.reachedUnsafe = true;
        float weight =
            bytes >= pending.size ? pending.context.births().weigh(thread, pending.size) : 0;
        return weight == 0 ? 0 : allocatePicked(pending.context, thread, pending, bytes, weight);
      }
      float weight = bytes > 0 ? context.births().weigh(thread, bytes) : 0;
      return weight == 0 ? 0 : allocatePicked(context, thread, null, bytes, weight);
    } catch (RuntimeException | Error failure) {
      context.contain(failure);
      return 0;
    }
  }

  /**
   * A guarded block in place of one from a library's own allocator, whose {@code free} must be
   * intercepted. Call it from inside an advice. Null if it must do without.
   */
  public @Nullable GuardedBlock serve(SourceContext context, Birth birth) {
    long address =
        context.births().isSampling() && !heap.hasPageToSpare() ? 0 : serveProgram(birth);
    return address == 0 ? null : heap.find(address);
  }

  boolean contains(long address) {
    return heap.find(address) != null;
  }

  /** The advice for a library's {@code free(long)}. C and {@code Unsafe} share one allocator. */
  public void interceptFree(SourceContext context, Call call, @Nullable LongConsumer freeLater) {
    if (free(context, call.longArgument(0), freeLater)) {
      call.returnInstead(null);
    }
  }

  /**
   * A free through the JDK's internal {@code Unsafe}, which is how its cleaners and arenas free.
   * The caller is taken for the block's owner. Returns false if the JDK must free the memory
   * itself.
   */
  public boolean freeForOwner(SourceContext context, long address) {
    GuardedBlock block = heap.find(address);
    if (block == null) {
      return freeForeign(context, address, null);
    }
    free(context, block, address, block.address() == address ? block.allocator() : PROGRAM);
    return true;
  }

  /**
   * A free that is surely the program's. Returns false if the caller must free the memory itself.
   */
  public boolean free(SourceContext context, long address) {
    return free(context, address, null);
  }

  /** The same, with the way to free a block of C's later, if that can be put off. */
  public boolean free(SourceContext context, long address, @Nullable LongConsumer freeLater) {
    GuardedBlock block = heap.find(address);
    if (block == null) {
      return freeForeign(context, address, freeLater);
    }
    free(context, block, address, PROGRAM);
    return true;
  }

  private boolean freeForeign(
      SourceContext context, long address, @Nullable LongConsumer freeLater) {
    if (foreignHeap.find(address) == null) {
      return false;
    }
    try {
      ThreadState thread = context.thread();
      thread.enter();
      try {
        return foreignHeap.free(context, address, freeLater);
      } finally {
        thread.leave();
      }
    } catch (Throwable failure) {
      context.contain(failure);
      return false;
    }
  }

  /** Whether a test of error paths wants this allocation to fail. */
  boolean isRefused(SourceContext context) {
    if (!recorder.scopes().mayRefuse()) {
      return false;
    }
    ThreadState thread = context.thread();
    thread.enter();
    try {
      PendingAllocation pending = thread.pending;
      if (pending == null || pending.reachedUnsafe) {
        return context.failures().refuses(RAW);
      }
      pending.reachedUnsafe = pending.context.failures().refuses(pending.blockType);
      return pending.reachedUnsafe;
    } finally {
      thread.leave();
    }
  }

  private long allocatePicked(
      SourceContext context,
      ThreadState thread,
      @Nullable PendingAllocation pending,
      long bytes,
      float weight) {
    thread.enter();
    try {
      if (thread.isReentered() || !context.isTracking()) {
        return 0;
      }
      long size = pending == null ? bytes : pending.size;
      Stack stack = (pending == null ? context : pending.context).stacks().atBirth(thread, size);
      Birth birth =
          context.births().birth(pending == null ? RAW : pending.blockType, size, weight, stack);
      if (birth == null) {
        return 0;
      }
      if (context.births().isSampling() && !heap.hasPageToSpare()) {
        return serveUnguarded(birth, pending, bytes);
      }
      return pending == null ? serveProgram(birth) : serveJdk(birth, pending, bytes);
    } finally {
      thread.leave();
    }
  }

  /** Native code may free what {@code Unsafe} gave, which a front guard would make a crash. */
  private long serveUnguarded(Birth birth, @Nullable PendingAllocation pending, long bytes) {
    long address = UnsafeMemory.allocate(inWords(bytes));
    Entry block = address == 0 ? null : foreignHeap.allocated(birth, address);
    if (pending != null) {
      pending.block = block;
    }
    return address;
  }

  private long serveProgram(Birth birth) {
    GuardedBlock block = heap.allocate(birth, birth.size(), 1, PROGRAM);
    if (block == null) {
      return 0;
    }
    if (block.size() <= Entry.LARGE) {
      block.fill(block.isFilledAtItsEndsOnly() ? Entry.FILLED_END : block.size(), Fills.FRESH);
    }
    block.seal();
    ledger.admit(block);
    return block.address();
  }

  private long serveJdk(Birth birth, PendingAllocation pending, long bytes) {
    // The JDK aligns within the padding that it adds. An address aligned beyond that stays put.
    long alignment = Long.highestOneBit(bytes - pending.size) << 1;
    GuardedBlock block = heap.allocate(birth, bytes, alignment, JDK);
    if (block == null) {
      return 0;
    }
    ledger.admit(block);
    pending.block = block;
    return block.address();
  }

  /**
   * The hook that was reached says who the caller is. A stack cannot, since it may be cut or
   * missing.
   */
  void free(SourceContext context, GuardedBlock block, long address, Allocator caller) {
    try {
      ThreadState thread = context.thread();
      thread.enter();
      try {
        Trace at = context.stacks().atFree(block);
        if (block.hasCleaner()) {
          ledger.reportIfOrphan(block);
        }
        List<Fault> faults =
            block.address() == address && block.allocator() == caller
                ? heap.free(block, at)
                : List.of(heap.refuse(block, address, caller, at));
        // An exception in one of the JDK's cleaners would end the process. A sound free must
        // not load OnError, since the stack may be all but full.
        if (!faults.isEmpty()
            && (caller == PROGRAM || recorder.settings().onError() == OnError.ABORT)) {
          recorder.react(faults, OnError.RECORD);
        }
      } finally {
        thread.leave();
      }
    } catch (Throwable failure) {
      context.contain(failure);
    }
  }

  /** As the JDK rounds a size. */
  static long inWords(long bytes) {
    return (bytes + Long.BYTES - 1) & -Long.BYTES;
  }

  private static @Nullable PendingAllocation withdraw(SourceContext context) {
    ThreadState thread = context.thread();
    PendingAllocation pending = thread.pending;
    if (pending == null || !pending.context.equals(context)) {
      return null;
    }
    thread.pending = null;
    return pending;
  }

  static long orOutOfMemory(SourceContext context, long address, long bytes) {
    if (address == 0) {
      context.inHook(() -> context.failures().reportShortage(Shortages.Limit.SYSTEM, bytes));
      throw new OutOfMemoryError("Unable to allocate " + bytes + " bytes");
    }
    return address;
  }
}

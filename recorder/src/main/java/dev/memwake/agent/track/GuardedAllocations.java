package dev.memwake.agent.track;

import dev.memwake.MemoryError;
import dev.memwake.agent.weave.Bridge;
import dev.memwake.internal.OnError;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.Keeper;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Nature;
import dev.memwake.internal.ledger.Sighting;
import dev.memwake.internal.ledger.Standing;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for {@code Unsafe}'s allocator. Direct buffers and arenas take their memory from it
 * too, so their sources say here what the next allocation on their thread is for.
 */
public final class GuardedAllocations {
  private static final Nature RAW = Nature.memory("unsafe", Standing.EXPLICIT);

  /** Larger blocks come straight from the kernel, and a program may never touch most of one. */
  private static final long MOST_BYTES_FILLED = 128 * 1024;

  /** Blocks that the program frees by address. */
  private static final Keeper PROGRAM = (block, faults) -> {};

  /** Blocks that a JDK class frees for its buffer or arena. */
  private static final Keeper JDK = (block, faults) -> {};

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

  /** Says that this thread's next allocation is for a block of this nature and size. */
  public void expect(Channel channel, Nature nature, long size) {
    if (channel.isTracking()) {
      channel.thread().request = new Request(channel, nature, size);
    }
  }

  /** Ends what {@link #expect} began, once the JDK has zeroed the block and given it its owner. */
  public void deliver(Channel channel, long address, Object owner) {
    Request request = withdraw(channel);
    GuardedBlock block = request == null ? null : request.block;
    if (block != null && block.address() == address) {
      block.seal();
      ledger.watch(block, owner);
    } else if (block != null || (request != null && request.bypassedUnsafe())) {
      channel.switchOff("this JDK does not take each block straight from Unsafe");
    }
  }

  /** Ends what {@link #expect} began, when the JDK has thrown. */
  public void cancel(Channel channel) {
    withdraw(channel);
  }

  /** Returns a guarded block's address, or zero to let the JDK allocate. */
  public long allocate(Channel channel, long bytes) {
    if (ledger.scopes().mayRefuse() && bytes > 0 && isRefused(channel)) {
      return orOutOfMemory(0, bytes);
    }
    try {
      ThreadState thread = channel.thread();
      Request request = thread.request;
      if (request != null && !request.reachedUnsafe) {
        request.reachedUnsafe = true;
        float weight = bytes >= request.size ? request.channel.weigh(thread, request.size) : 0;
        return weight == 0 ? 0 : allocatePicked(request.channel, thread, request, bytes, weight);
      }
      float weight = bytes > 0 ? channel.weigh(thread, bytes) : 0;
      return weight == 0 ? 0 : allocatePicked(channel, thread, null, bytes, weight);
    } catch (RuntimeException | Error failure) {
      channel.contain(failure);
      return 0;
    }
  }

  /** Returns false if the address is in no guarded block, so that the JDK must free it. */
  public boolean free(Channel channel, long address) {
    return free(channel, address, null);
  }

  /** The same, with the way to free a block of C's later, if that can be put off. */
  public boolean free(Channel channel, long address, @Nullable LongConsumer freeLater) {
    // A failure here must reach the program: the JDK would corrupt the heap with a guarded address.
    GuardedBlock block = heap.find(address);
    if (block == null) {
      return foreignHeap.isInUse() && foreignHeap.free(channel, address, freeLater);
    }
    free(channel, block, address);
    return true;
  }

  /** Moves memory to a new block, so that a stale address is caught. */
  public long reallocate(Channel channel, long address, long bytes) {
    if (bytes <= 0 || bytes > Long.MAX_VALUE - Long.BYTES) {
      return Bridge.NOT_HANDLED;
    }
    GuardedBlock old = heap.find(address);
    long moved = channel.isTracking() ? allocate(channel, bytes) : 0;
    if (old == null) {
      if (foreignHeap.isInUse() && foreignHeap.beginRealloc(channel, address)) {
        return moved != 0 ? moved : orOutOfMemory(UnsafeMemory.allocate(bytes), bytes);
      }
      return moved == 0 ? Bridge.NOT_HANDLED : adopt(channel, address, moved, bytes);
    }
    moved = moved != 0 ? moved : orOutOfMemory(UnsafeMemory.allocate(bytes), bytes);
    if (old.isLive() && old.address() == address) {
      UnsafeMemory.copy(address, moved, Math.min(old.size(), bytes));
    }
    free(channel, old, address);
    return moved;
  }

  /**
   * Ends a {@code realloc} by C's allocator, which was kept from the old block if it is guarded.
   */
  public void handOver(Channel channel, long address, long moved, long bytes) {
    GuardedBlock old = heap.find(address);
    if (old != null && moved != 0) {
      if (old.isLive() && old.address() == address) {
        UnsafeMemory.copy(address, moved, Math.min(bytes, old.size()));
      }
      free(channel, old, address);
    }
  }

  /** Only the system knows the size of untracked memory, so it is resized before it is copied. */
  private long adopt(Channel channel, long untracked, long guarded, long bytes) {
    if (untracked != 0) {
      long resized = UnsafeMemory.reallocate(untracked, bytes);
      if (resized == 0) {
        free(channel, guarded);
      }
      UnsafeMemory.copy(orOutOfMemory(resized, bytes), guarded, bytes);
      UnsafeMemory.free(resized);
    }
    return guarded;
  }

  private static boolean isRefused(Channel channel) {
    ThreadState thread = channel.thread();
    thread.enter();
    try {
      Request request = thread.request;
      if (request == null || request.reachedUnsafe) {
        return channel.refuses(RAW);
      }
      request.reachedUnsafe = request.channel.refuses(request.nature);
      return request.reachedUnsafe;
    } finally {
      thread.leave();
    }
  }

  /** The stack is taken here and no deeper, since walking it is most of a block's cost. */
  private long allocatePicked(
      Channel channel, ThreadState thread, @Nullable Request request, long bytes, float weight) {
    thread.enter();
    try {
      if (thread.isReentered() || !channel.isTracking()) {
        return 0;
      }
      Stack stack = ledger.stacks().capture();
      if (request == null) {
        return serveProgram(channel.birth(RAW, bytes, weight, stack));
      }
      return serveJdk(channel.birth(request.nature, request.size, weight, stack), request, bytes);
    } finally {
      thread.leave();
    }
  }

  private long serveProgram(@Nullable Birth birth) {
    GuardedBlock block = birth == null ? null : heap.allocate(birth, birth.size(), 1, PROGRAM);
    if (block == null) {
      return 0;
    }
    if (block.size() <= MOST_BYTES_FILLED) {
      block.fill(block.size(), GuardedBlock.FRESH);
    }
    block.seal();
    try {
      ledger.admit(block);
    } catch (RuntimeException | Error failure) {
      block.doubt();
      throw failure;
    }
    return block.address();
  }

  private long serveJdk(@Nullable Birth birth, Request request, long bytes) {
    // The JDK aligns within the padding that it adds. An address aligned beyond that stays put.
    long alignment = Long.highestOneBit(bytes - request.size) << 1;
    GuardedBlock block = birth == null ? null : heap.allocate(birth, bytes, alignment, JDK);
    if (block == null) {
      return 0;
    }
    ledger.admit(block);
    request.block = block;
    return block.address();
  }

  private void free(Channel channel, GuardedBlock block, long address) {
    try {
      ThreadState thread = channel.thread();
      thread.enter();
      try {
        Sighting at = Sighting.onThisThread(ledger.stacks().capture());
        Keeper caller = isJdkFreeing(at, block) ? JDK : PROGRAM;
        List<Fault> faults =
            block.address() == address && block.keeper() == caller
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
    } catch (MemoryError askedFor) {
      throw askedFor;
    } catch (RuntimeException | Error failure) {
      block.doubt();
      channel.contain(failure);
    }
  }

  /** The stack starts in the internal {@code Unsafe}, or is empty if the JVM keeps no stacks. */
  private static boolean isJdkFreeing(Sighting at, GuardedBlock block) {
    String caller = at.stack().classAt(1);
    return block.keeper() == JDK
        && (caller.isEmpty()
            || caller.startsWith("java.nio.")
            || caller.startsWith("jdk.internal.foreign."));
  }

  private static @Nullable Request withdraw(Channel channel) {
    ThreadState thread = channel.thread();
    Request request = thread.request;
    if (request == null || !request.channel.equals(channel)) {
      return null;
    }
    thread.request = null;
    return request;
  }

  private static long orOutOfMemory(long address, long bytes) {
    if (address == 0) {
      throw new OutOfMemoryError("Unable to allocate " + bytes + " bytes");
    }
    return address;
  }
}

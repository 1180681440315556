package dev.memwake.internal;

import dev.memwake.MemoryError;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.internal.heap.Allocator;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.hot.TaggedCall;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Fate;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.FaultText;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The blocks of one of the library's allocators or arenas, from allocation to eviction. */
public final class Account implements Allocator {
  private final Recorder recorder = Recorder.get();
  private final Ledger ledger = recorder.ledger();
  private final GuardedHeap heap = recorder.heap();
  private final BlockType blockType;
  private final Set<GuardedBlock> blocks = ConcurrentHashMap.newKeySet();

  /** Any thread's free may evict a block. What that finds waits here for a call of the owner's. */
  private final Queue<Fault> foundAtEviction = new ConcurrentLinkedQueue<>();

  public Account(String source) {
    this.blockType = BlockType.memory(source, Ownership.PROGRAM);
  }

  public Ledger ledger() {
    return ledger;
  }

  /**
   * Allocates a live block that is filled with a value.
   *
   * @param call the line that asks for it, or null to walk the stack
   * @throws IllegalArgumentException if the size is negative or the alignment no power of two
   * @throws OutOfMemoryError if the system has no such memory
   */
  public GuardedBlock allocate(long size, long alignment, byte fill, @Nullable TaggedCall call) {
    if (size < 0) {
      throw new IllegalArgumentException("Negative size: " + size);
    }
    if (alignment <= 0 || Long.bitCount(alignment) != 1) {
      throw new IllegalArgumentException("Alignment is not a power of two: " + alignment);
    }
    GuardedBlock block =
        recorder.scopes().refuses(blockType)
            ? null
            : heap.allocate(birth(size, call), size, alignment, this);
    if (block == null) {
      throw new OutOfMemoryError("Unable to allocate " + size + " bytes of native memory");
    }
    block.fill(size, fill);
    block.seal();
    blocks.add(block);
    ledger.admit(block);
    return block;
  }

  /** Frees a block, if it is this account's, and returns the faults that came to light. */
  public List<Fault> free(GuardedBlock block) {
    // A free by another thread shows where blocks are handed over to.
    boolean spared = block.isHot() && block.isFromThisThread();
    Trace at = spared ? Trace.onThisThread(Stack.NOT_TAKEN) : ledger.here();
    return block.allocator() == this
        ? withEvictions(heap.free(block, at))
        : List.of(heap.refuse(block, block.address(), this, at));
  }

  /** Like {@link #free(GuardedBlock)}, for the block that starts at the address. */
  public List<Fault> free(long address) {
    GuardedBlock block = heap.find(address);
    return block != null && block.address() == address
        ? free(block)
        : List.of(heap.refuse(block, address, this, ledger.here()));
  }

  /** Checks the guards of each live block and the poison of each quarantined one. */
  public List<Fault> check() {
    Trace at = ledger.here();
    List<Fault> faults = new ArrayList<>();
    for (GuardedBlock block : inOrder()) {
      faults.addAll(heap.check(block, at));
    }
    return withEvictions(faults);
  }

  /** Takes the account's blocks out of the quarantine. Then checks those that are live. */
  public List<Fault> drain() {
    Trace at = ledger.here();
    inOrder().forEach(block -> heap.evict(block, at));
    return check();
  }

  /** The live blocks that were born after a point, oldest first. */
  public List<GuardedBlock> liveSince(long id) {
    return blocks.stream()
        .filter(block -> block.id() > id && block.isLive())
        .sorted(Comparator.comparingLong(GuardedBlock::id))
        .toList();
  }

  /** Records the live blocks born after a point as leaks. Returns one error for all, if any. */
  public List<MemoryError> reportLeaksSince(long id, Cause cause) {
    List<GuardedBlock> leaked =
        liveSince(id).stream()
            .filter(
                block -> !block.origin().isSettled() || block.origin().fate() == Fate.REPORTED_LEAK)
            .toList();
    if (leaked.isEmpty()) {
      return List.of();
    }
    Trace at = ledger.here();
    leaked.forEach(block -> ledger.reportLeak(block, cause, at, null));
    return List.of(new MemoryError(Kind.LEAK.label(), FaultText.leaks(leaked, cause)));
  }

  public void raise(List<Fault> faults) {
    recorder.react(faults, OnError.THROW);
  }

  public void raiseErrors(List<MemoryError> errors) {
    recorder.reactTo(errors, OnError.THROW);
  }

  @Override
  public void evicted(GuardedBlock block, List<Fault> faults) {
    blocks.remove(block);
    foundAtEviction.addAll(faults);
  }

  @Override
  public boolean isShortLived() {
    return true;
  }

  private Birth birth(long size, @Nullable TaggedCall call) {
    Stack stack = call == null ? ledger.stacks().capture() : call.atBirth(size);
    return ledger.birth(blockType, size, 1, false, stack);
  }

  private List<GuardedBlock> inOrder() {
    return blocks.stream().sorted(Comparator.comparingLong(GuardedBlock::id)).toList();
  }

  private List<Fault> withEvictions(List<Fault> faults) {
    if (foundAtEviction.isEmpty()) {
      return faults;
    }
    List<Fault> all = new ArrayList<>(faults);
    for (Fault fault = foundAtEviction.poll(); fault != null; fault = foundAtEviction.poll()) {
      all.add(fault);
    }
    return all;
  }
}

package dev.memwake.internal.heap;

import dev.memwake.format.Cause;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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

  /** Past this much from one stack, only the ends of a large block are poisoned. */
  private static final long THOROUGH_BYTES = 64 << 20;

  /** A block is moved to catch a stale address, until it has been copied this many times over. */
  private static final int MOST_COPIES = 8;

  private final Ledger ledger;
  private final Quarantine quarantine;
  private final NativeMemory memory;
  private final int guard;
  private final DamageSurvey survey;
  private final WatchedRanges watched = new WatchedRanges();
  private final Map<Stack, Long> largeBytesFreed = new ConcurrentHashMap<>();
  private final BlockIndex<GuardedBlock> index = new BlockIndex<>();
  private final Spills spills = new Spills(index);
  private volatile @Nullable GuardPages pages;

  public GuardedHeap(
      Ledger ledger, Quarantine quarantine, NativeMemory memory, int guard, DamageSurvey survey) {
    this.survey = survey;
    ledger.stacks().whenUnloaded(gone -> largeBytesFreed.keySet().removeIf(gone::areIn));
    this.ledger = ledger;
    this.quarantine = quarantine;
    this.memory = memory;
    this.guard = guard;
  }

  /** From now on, blocks end at these pages while there are enough. */
  public void guardWith(GuardPages pages) {
    ledger.expectGuardPages();
    this.pages = pages;
  }

  /** Whether the next block would get a guard page. If it ought to and cannot, that is a gap. */
  public boolean hasPageToSpare() {
    GuardPages known = pages;
    if (known != null && !known.hasRoom()) {
      ledger
          .gaps()
          .open(
              new Gap(
                  "guard-pages",
                  known.most()
                      + " blocks had guard pages at once, which is an eighth of vm.max_map_count. The"
                      + " rest went without. Raise that limit, or use sample= to pick fewer.",
                  false));
    }
    return known != null && known.hasRoom();
  }

  /**
   * Allocates a block, which the caller must fill, seal and admit to the ledger. Returns null if
   * the system has no such memory.
   *
   * @param capacity the bytes that may be written before the block is sealed: at least its size
   * @param alignment a power of two
   */
  public @Nullable GuardedBlock allocate(
      Birth birth, long capacity, long alignment, Allocator allocator) {
    if (capacity > MOST_BYTES || alignment > MOST_BYTES) {
      return null;
    }
    long step = Math.max(alignment, Span.ALIGNMENT);
    GuardPages known = pages;
    if (known != null && known.canAlign(step) && hasPageToSpare()) {
      long toFence = roundUp(birth.size(), step);
      GuardPages.Pages span = known.allocate(guard + toFence, capacity - toFence);
      if (span != null) {
        return add(new GuardedBlock(birth, span.fence - toFence, this, span, allocator));
      }
    }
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
    return add(new GuardedBlock(birth, address, this, span, allocator));
  }

  /**
   * Whether a reallocation should copy the block to a new place. That catches a stale address, but
   * would touch every page of a large block, and make growth in small steps quadratic.
   */
  public boolean isWorthMoving(GuardedBlock block, long newSize) {
    return block.size() <= Entry.LARGE
        && block.copiedBefore <= MOST_COPIES * Math.max(newSize, STUB_BYTES);
  }

  /** Notes that a block has been copied to another. */
  public void noteMove(GuardedBlock from, GuardedBlock to) {
    to.copiedBefore = from.copiedBefore + from.size();
  }

  /**
   * Ends a live block and gives its memory, resized, to a new one, which the caller must admit to
   * the ledger. Returns null if that cannot be done, and then the old one is as it was.
   */
  public @Nullable GuardedBlock resize(GuardedBlock block, Birth birth, Trace at) {
    // Out of the index first: the system may hand the address to another thread at once.
    if (birth.size() > MOST_BYTES || !index.remove(block)) {
      return null;
    }
    GuardedBlock resized = block.resize(birth);
    if (resized == null) {
      index.putBack(block);
    } else {
      index.add(resized);
      resized.copiedBefore = block.copiedBefore;
      resized.seal();
      ledger.release(block, at);
    }
    return resized;
  }

  public WatchedRanges watched() {
    return watched;
  }

  public DamageSurvey survey() {
    return survey;
  }

  /** The live or quarantined block whose memory or guards hold the address. */
  public @Nullable GuardedBlock find(long address) {
    return index.find(address);
  }

  /** Frees a block into the quarantine. Returns its damage, or that it was freed before. */
  public List<Fault> free(GuardedBlock block, Trace at) {
    if (!ledger.release(block, at)) {
      Fault fault = Fault.doubleFree(block, ledger.whole(at));
      ledger.findings().report(fault);
      return List.of(fault);
    }
    boolean fits = block.bytesHeld() <= quarantine.budget() || block.size() <= STUB_BYTES;
    boolean thorough = block.size() > Entry.LARGE && !block.isHot() && isCold(block);
    if (fits && !block.isPaged() && block.poisonIfSound(thorough)) {
      quarantine.admit(block, block.bytesHeld());
      return List.of();
    }
    List<Fault> faults =
        block.inspect(null).isEmpty() ? List.of() : check(block, ledger.wholeRelease(block, at));
    Quarantine ofPages = block.revoke();
    if (ofPages != null) {
      ofPages.admit(block, block.bytesHeld());
      return faults;
    }
    if (fits) {
      block.poison(thorough);
    } else if (!shrink(block)) {
      return faults;
    }
    quarantine.admit(block, block.bytesHeld());
    return faults;
  }

  /** Refuses the free of an address that is not the start of one of this allocator's blocks. */
  public Fault refuse(@Nullable GuardedBlock block, long address, Allocator allocator, Trace at) {
    Fault fault = Fault.invalidFree(block, address, ledger.whole(at));
    ledger.findings().report(fault);
    if (block != null && block.allocator() == allocator) {
      ledger.noteRefusedRelease(block);
    }
    return fault;
  }

  /** Checks the guards of a live block, or the poison of a quarantined one. */
  public List<Fault> check(GuardedBlock block, @Nullable Trace at) {
    List<Fault> faults = block.inspect(at);
    if (!faults.isEmpty()) {
      faults = withoutSpills(block, faults);
      faults.forEach(ledger.findings()::report);
    }
    return faults;
  }

  /** The damage that a live block's guards show for the first time. It is not in the ledger. */
  public List<Fault> newDamage(GuardedBlock block) {
    List<Fault> faults = block.inspectIfSound();
    return faults.isEmpty() ? faults : withoutSpills(block, faults);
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
  public void evict(GuardedBlock block, @Nullable Trace at) {
    boolean sound = block.retireIfSound();
    List<Fault> faults = !sound && block.isQuarantined() ? check(block, at) : List.of();
    if (sound || block.retire()) {
      index.remove(block);
      block.freeSpan();
      block.allocator().evicted(block, faults);
    }
  }

  int guard() {
    return guard;
  }

  private GuardedBlock add(GuardedBlock block) {
    index.add(block);
    return block;
  }

  private List<Fault> withoutSpills(GuardedBlock block, List<Fault> faults) {
    return faults.stream().filter(fault -> !spills.explains(block, fault.kind(), false)).toList();
  }

  private boolean isCold(GuardedBlock block) {
    long freed = largeBytesFreed.merge(block.origin().stack(), block.size(), Long::sum);
    return freed - block.size() < THOROUGH_BYTES;
  }

  private boolean shrink(GuardedBlock block) {
    index.remove(block);
    if (!block.shrink(STUB_BYTES)) {
      block.allocator().evicted(block, List.of());
      return false;
    }
    index.putBack(block);
    return true;
  }

  static long roundUp(long value, long powerOfTwo) {
    return (value + powerOfTwo - 1) & -powerOfTwo;
  }
}

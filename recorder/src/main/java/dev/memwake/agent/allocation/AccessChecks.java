package dev.memwake.agent.allocation;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.ThreadState;
import dev.memwake.format.Cause;
import dev.memwake.format.Fills;
import dev.memwake.format.Kind;
import dev.memwake.internal.OnError;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.Span;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.heap.WatchedRanges;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks a use of an address before it happens. The patterns are their own shadow memory: an access
 * can be bad only if its first or last byte now holds a guard's or the poison's value. So most
 * accesses cost a look at a table and two loads from a cache line that they need anyway, and only
 * the rest look up their block.
 */
public final class AccessChecks {
  /** A null pointer plus an offset should crash in the program's own frame, not in this one. */
  private static final long LOWEST_ADDRESS = 1 << 16;

  private static final short TWO_OF_GUARD = (short) ((Fills.GUARD & 0xFF) * 0x0101);
  private static final short TWO_OF_POISON = (short) ((Fills.POISON & 0xFF) * 0x0101);

  private final SourceContext context;
  private final GuardedHeap heap;
  private final WatchedRanges watched;
  private final NativeBlocks nativeBlocks;
  private final PoolQuarantines pooled;
  private final boolean onlyRecords;

  public AccessChecks(SourceContext context, NativeBlocks nativeBlocks) {
    OnError onError = context.recorder().settings().onError();
    this.context = context;
    this.heap = context.recorder().heap();
    this.watched = heap.watched();
    this.nativeBlocks = nativeBlocks;
    this.pooled = nativeBlocks.pooled();
    this.onlyRecords = onError == null || onError == OnError.RECORD;
  }

  public long read(long address, long length) {
    return isSuspect(address, length) ? judge(address, length, Cause.READ) : 0;
  }

  public long write(long address, long length) {
    return isSuspect(address, length) ? judge(address, length, Cause.WRITE) : 0;
  }

  /** Looks the block up, whatever its bytes are. The result means nothing. */
  public long judge(long address, long length, Cause cause) {
    try {
      Entry used = watched.takeProbe() ? heap.find(address) : null;
      if (used != null && used.isLive()) {
        used.noteUse();
      }
      Fault fault = length > 0 ? heap.judgeAccess(address, length, cause) : null;
      if (fault != null) {
        report(fault);
      } else if (length > 0) {
        Entry gone = releasedAt(address);
        if (gone != null) {
          reportStale(gone, address - gone.address(), length, cause);
        } else {
          inPool(address, length, cause);
        }
      }
    } catch (RuntimeException | Error failure) {
      context.contain(failure);
    }
    return 0;
  }

  /**
   * The quick test ahead of {@link #throughView}, which looks up no block.
   *
   * @param mayPeek whether the access would itself crash if the address were not mapped
   */
  public boolean mayBeReleased(long address, boolean mayPeek) {
    int level = watched.levelAt(address);
    return level >= WatchedRanges.WATCHED
        || pooled.isExpected(address)
        || (level == WatchedRanges.PATTERNED
            && (!mayPeek || UnsafeMemory.get(address) == Fills.POISON));
  }

  /** Checks a bulk access through a buffer. It keeps to its bounds, so only a release matters. */
  public void throughView(long address, long length, Cause cause) {
    Entry block = blockAt(address);
    if (block != null && !block.isLive()) {
      reportStale(block, address - block.address(), length, cause);
    } else {
      inPool(address, length, cause);
    }
  }

  /** Checks only that the access does not begin in a released buffer of a pool's. */
  public void inPool(long address, long length, Cause cause) {
    Entry buffer = pooled.find(address);
    if (buffer != null) {
      reportStale(buffer, address - buffer.low(), length, cause);
    }
  }

  /** Checks an address that native code is about to be given. */
  public void beforeCall(long address) {
    try {
      Entry block = blockAt(address);
      if (block instanceof GuardedBlock guarded && block.isLive()) {
        // Earlier damage is reported now, or the call would be blamed for it.
        reportDamage(guarded, Cause.DAMAGE);
      } else if (block != null
          && address - block.address() < Math.max(1, block.size())
          && !nativeBlocks.mappings().endsAt(address)) {
        report(new Fault(Kind.USE_AFTER_FREE, Cause.PASSED, block, null, Evidence.NONE));
      }
    } catch (RuntimeException | Error failure) {
      context.contain(failure);
    }
  }

  /** Checks the guards round an address that native code was given, now that it has returned. */
  public void afterCall(long address) {
    try {
      GuardedBlock block = heap.find(address);
      if (block != null) {
        reportDamage(block, Cause.WRITE);
      }
    } catch (RuntimeException | Error failure) {
      context.contain(failure);
    }
  }

  boolean isSuspect(long address, long length) {
    int level = watched.levelAt(address);
    if (level >= WatchedRanges.WATCHED || length > Long.BYTES || watched.isProbing()) {
      return true;
    }
    // Memory that is not the recorder's is left unread: a bad address must crash in the program.
    if (level == WatchedRanges.PLAIN || address < LOWEST_ADDRESS || length <= 0) {
      return false;
    }
    byte last = UnsafeMemory.get(address + length - 1);
    if (length == 1) {
      return last == Fills.GUARD || last == Fills.POISON;
    }
    // One that starts in a pattern has two bytes of it, unless it starts just before its block.
    short head = UnsafeMemory.getShort(address);
    return last == Fills.GUARD
        || head == TWO_OF_GUARD
        || head == TWO_OF_POISON
        || (((address + 1) & (Span.ALIGNMENT - 1)) == 0
            && UnsafeMemory.get(address) == Fills.GUARD);
  }

  private @Nullable Entry blockAt(long address) {
    GuardedBlock guarded = heap.find(address);
    return guarded != null && address >= guarded.address() ? guarded : releasedAt(address);
  }

  /** A block with no poison: one of C's that waits in the quarantine, or an unmapped file. */
  private @Nullable Entry releasedAt(long address) {
    Entry foreign = nativeBlocks.foreign().find(address);
    return foreign != null && !foreign.isLive() ? foreign : nativeBlocks.unmapped().find(address);
  }

  private void reportStale(Entry block, long offset, long length, Cause cause) {
    report(new Fault(Kind.USE_AFTER_FREE, cause, block, null, new Evidence.Access(offset, length)));
  }

  private void reportDamage(GuardedBlock block, Cause cause) {
    List<Fault> faults = heap.newDamage(block);
    for (int index = 0; index < faults.size(); index++) {
      Fault fault = faults.get(index);
      report(new Fault(fault.kind(), cause, block, null, fault.evidence()));
    }
  }

  private void report(Fault fault) {
    Entry block = fault.entry();
    if (fault.cause() == Cause.WRITE && block instanceof GuardedBlock guarded) {
      guarded.noteBadWrite();
    }
    if (onlyRecords
        && block != null
        && context.ledger().findings().reportRepeat(block, fault.kind())) {
      return;
    }
    ThreadState thread = context.thread();
    thread.enter();
    try {
      context.report(fault.detectedBy(context.ledger().here()));
    } finally {
      thread.leave();
    }
  }
}

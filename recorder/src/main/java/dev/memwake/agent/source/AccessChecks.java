package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.ThreadState;
import dev.memwake.internal.OnError;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.Cause;
import dev.memwake.internal.ledger.Fault;

/**
 * Checks an access before it happens. The patterns are their own shadow memory: an access can be
 * bad only if its first or last byte now holds a guard's or the poison's value. So most accesses
 * cost two loads from a cache line that they need anyway, and only the rest look up their block.
 */
final class AccessChecks {
  /** A null pointer plus an offset should crash in the program's own frame, not in this one. */
  private static final long LOWEST_ADDRESS = 1 << 16;

  private final Channel channel;
  private final GuardedHeap heap;
  private final boolean onlyRecords;

  // Bounds round the blocks whose patterns a bad write has spoilt. A stale value only loses a
  // repeat, and volatile fields would slow every access.
  private long spoiltFrom;
  private long spoiltTo;

  AccessChecks(Channel channel) {
    OnError onError = channel.recorder().settings().onError();
    this.channel = channel;
    this.heap = channel.recorder().heap();
    this.onlyRecords = onError == null || onError == OnError.RECORD;
  }

  long read(long address, long length) {
    if (isSuspect(address, length)) {
      judge(address, length, Cause.READ);
    }
    return 0;
  }

  long write(long address, long length) {
    if (isSuspect(address, length)) {
      judge(address, length, Cause.WRITE);
    }
    return 0;
  }

  private boolean isSuspect(long address, long length) {
    if (address < LOWEST_ADDRESS || length <= 0) {
      return false;
    }
    return length > Long.BYTES
        || (address < spoiltTo && address + length > spoiltFrom)
        || isPattern(UnsafeMemory.get(address))
        || isPattern(UnsafeMemory.get(address + length - 1));
  }

  private static boolean isPattern(byte value) {
    return value == GuardedBlock.GUARD || value == GuardedBlock.POISON;
  }

  private void judge(long address, long length, Cause cause) {
    try {
      Fault fault = heap.judgeAccess(address, length, cause);
      if (fault != null && fault.entry() instanceof GuardedBlock block) {
        report(fault, block);
      }
    } catch (RuntimeException | Error failure) {
      channel.contain(failure);
    }
  }

  private void report(Fault fault, GuardedBlock block) {
    if (fault.cause() == Cause.WRITE) {
      spoil(block);
    }
    if (onlyRecords && channel.ledger().reportRepeat(block, fault.kind())) {
      return;
    }
    ThreadState thread = channel.thread();
    thread.enter();
    try {
      channel.report(fault.detectedBy(channel.ledger().here()));
    } finally {
      thread.leave();
    }
  }

  private synchronized void spoil(GuardedBlock block) {
    spoiltFrom = spoiltTo == 0 ? block.low() : Math.min(spoiltFrom, block.low());
    spoiltTo = Math.max(spoiltTo, block.high());
  }
}

package dev.memwake.agent.source.jdk;

import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.runtime.ThreadState;
import dev.memwake.format.Cause;
import dev.memwake.internal.OnError;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.Span;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.heap.WatchedRanges;
import dev.memwake.internal.ledger.Fault;

/**
 * Checks an access before it happens. The patterns are their own shadow memory: an access can be
 * bad only if its first or last byte now holds a guard's or the poison's value. So most accesses
 * cost two loads from a cache line that they need anyway, and only the rest look up their block.
 */
final class AccessChecks {
  /** A null pointer plus an offset should crash in the program's own frame, not in this one. */
  private static final long LOWEST_ADDRESS = 1 << 16;

  private static final short TWO_OF_GUARD = (short) ((GuardedBlock.GUARD & 0xFF) * 0x0101);
  private static final short TWO_OF_POISON = (short) ((GuardedBlock.POISON & 0xFF) * 0x0101);

  private final SourceContext context;
  private final GuardedHeap heap;
  private final boolean onlyRecords;

  private final WatchedRanges watched;

  AccessChecks(SourceContext context) {
    OnError onError = context.recorder().settings().onError();
    this.context = context;
    this.heap = context.recorder().heap();
    this.watched = heap.watched();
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
    if (length > Long.BYTES || watched.contain(address)) {
      return true;
    }
    byte last = UnsafeMemory.get(address + length - 1);
    if (length == 1) {
      return last == GuardedBlock.GUARD || last == GuardedBlock.POISON;
    }
    // One that starts in a pattern has two bytes of it, unless it starts just before its block.
    short head = UnsafeMemory.getShort(address);
    return last == GuardedBlock.GUARD
        || head == TWO_OF_GUARD
        || head == TWO_OF_POISON
        || (((address + 1) & (Span.ALIGNMENT - 1)) == 0
            && UnsafeMemory.get(address) == GuardedBlock.GUARD);
  }

  private void judge(long address, long length, Cause cause) {
    try {
      Fault fault = heap.judgeAccess(address, length, cause);
      if (fault != null && fault.entry() instanceof GuardedBlock block) {
        report(fault, block);
      }
    } catch (RuntimeException | Error failure) {
      context.contain(failure);
    }
  }

  private void report(Fault fault, GuardedBlock block) {
    if (fault.cause() == Cause.WRITE) {
      block.watch();
    }
    if (onlyRecords && context.ledger().reportRepeat(block, fault.kind())) {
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

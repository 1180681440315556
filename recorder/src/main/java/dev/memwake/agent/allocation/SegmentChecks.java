package dev.memwake.agent.allocation;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.format.Cause;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.WatchedRanges;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ownership;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the checks of a raw segment, one for writes and one for reads. The JIT optimizes a loop
 * only while no check in it makes a call, so an access inside a block that is known to be live
 * makes none, whatever its bytes are.
 */
public final class SegmentChecks {
  /** A loop over a smaller block would not repay the look-up. */
  private static final int LARGE = 4096;

  private final SourceContext context;
  private final GuardedHeap heap;
  private final WatchedRanges watched;
  private final ForeignHeap foreign;
  private final AccessChecks access;
  private final LongBinaryOperator[] stale;
  private final LiveRange nowhere = new LiveRange(0, 0);

  public SegmentChecks(SourceContext context, NativeBlocks nativeBlocks) {
    this.context = context;
    this.heap = context.recorder().heap();
    this.watched = heap.watched();
    this.foreign = nativeBlocks.foreign();
    this.access = new AccessChecks(context, nativeBlocks);
    this.stale =
        new LongBinaryOperator[] {
          (address, length) -> access.judge(address, length, Cause.WRITE),
          (address, length) -> access.judge(address, length, Cause.READ)
        };
  }

  /** The checks of a new segment. They are null for as long as no access can be bad. */
  public @Nullable LongBinaryOperator[] of(long address, long size) {
    Entry guarded = heap.find(address);
    Entry block = guarded == null ? foreign.find(address) : guarded;
    // C's blocks have no guards, so only their release can show.
    if (block != null
        && (guarded == null
            || (address >= block.address() && size <= block.address() + block.size() - address))) {
      LiveRange range = rangeOf(block);
      return range == nowhere ? stale : range.checks;
    }
    LiveRange start = soundRangeOf(guarded);
    return new LongBinaryOperator[] {
      new Unbounded(Cause.WRITE, start), new Unbounded(Cause.READ, start)
    };
  }

  /** Where no access can be bad. A pool's chunk is live, but a buffer in it may be released. */
  private LiveRange soundRangeOf(@Nullable Entry block) {
    return block == null || block.origin().ownership() == Ownership.LIBRARY
        ? nowhere
        : rangeOf(block);
  }

  private LiveRange rangeOf(Entry block) {
    return block.alarm(() -> new LiveRange(block.address(), block.size())) instanceof LiveRange live
        ? live
        : nowhere;
  }

  /** The bytes of one block. It is run at the block's release, and is empty from then on. */
  private final class LiveRange implements Runnable {
    /** Shared by the segments that lie within the block. */
    final @Nullable LongBinaryOperator[] checks = new LongBinaryOperator[2];

    private final long low;
    private long high;

    LiveRange(long address, long size) {
      this.low = address;
      this.high = address + size;
    }

    boolean contains(long address, long length) {
      return address >= low && address <= high - length;
    }

    @Override
    public void run() {
      high = 0;
      System.arraycopy(stale, 0, checks, 0, checks.length);
    }
  }

  /** A check of a segment that reaches beyond the block in which it starts, or starts in none. */
  private final class Unbounded implements LongBinaryOperator {
    private final Cause cause;

    /** Threads may race for it, since any block's range is a right answer. */
    private LiveRange recent;

    Unbounded(Cause cause, LiveRange start) {
      this.cause = cause;
      this.recent = start;
    }

    @Override
    public long applyAsLong(long address, long length) {
      if (recent.contains(address, length)
          ? watched.isProbing()
          : access.isSuspect(address, length)) {
        judge(address, length);
      }
      return 0;
    }

    private void judge(long address, long length) {
      access.judge(address, length, cause);
      try {
        Entry block =
            length <= Long.BYTES && !recent.contains(address, length) ? heap.find(address) : null;
        if (block != null && block.size() >= LARGE) {
          recent = soundRangeOf(block);
        }
      } catch (RuntimeException | Error failure) {
        context.contain(failure);
      }
    }
  }
}

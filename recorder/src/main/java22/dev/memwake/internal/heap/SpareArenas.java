package dev.memwake.internal.heap;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Spans from shared arenas, one each. Closing such an arena stops every thread, so some that are
 * freed wait here for the next span of about their length.
 */
@NullMarked
final class SpareArenas implements NativeMemory {
  private static final long MOST_SPARE_BYTES = 2 << 20;
  private static final int LENGTHS_PER_DOUBLING = 8;

  private final Map<Long, Deque<SegmentSpan>> spares = new HashMap<>();
  private long spareBytes;

  @Override
  public @Nullable Span allocate(long wanted) {
    long step = Math.max(Span.ALIGNMENT, Long.highestOneBit(wanted) / LENGTHS_PER_DOUBLING);
    long length = wanted > MOST_SPARE_BYTES ? wanted : GuardedHeap.roundUp(wanted, step);
    Span spare = takeSpare(length);
    return spare != null ? spare : open(length);
  }

  @SuppressWarnings("MustBeClosedChecker") // Freeing the span closes it.
  private @Nullable Span open(long length) {
    Arena arena = Arena.ofShared();
    try {
      return spanOf(arena.allocate(length, Span.ALIGNMENT), arena);
    } catch (OutOfMemoryError e) {
      return null;
    }
  }

  private SegmentSpan spanOf(MemorySegment segment, Arena arena) {
    return new SegmentSpan(
        segment,
        () -> {
          if (!keep(spanOf(segment, arena))) {
            close(arena);
          }
        });
  }

  private synchronized @Nullable Span takeSpare(long length) {
    Deque<SegmentSpan> alike = spares.get(length);
    Span spare = alike == null ? null : alike.poll();
    spareBytes -= spare == null ? 0 : length;
    return spare;
  }

  private synchronized boolean keep(SegmentSpan span) {
    boolean room = spareBytes + span.length() <= MOST_SPARE_BYTES;
    if (room) {
      spares.computeIfAbsent(span.length(), unused -> new ArrayDeque<>()).push(span);
      spareBytes += span.length();
    }
    return room;
  }

  private static void close(Arena arena) {
    try {
      arena.close();
    } catch (IllegalStateException inUse) {
      // A channel is still working on a stale view, so the memory has to stay.
    }
  }
}

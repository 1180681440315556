package dev.memwake.analyzer.model.event;

import dev.memwake.analyzer.model.Gap;

/**
 * Takes a recording chunk by chunk, on one thread. Events within a chunk come in any order. Times
 * are nanoseconds since the epoch.
 */
public interface EventSink {
  void accept(Event event);

  /** The event is reused once the call returns, since there may be many millions. */
  void block(BlockEvent event);

  void malloc(long time, long address, long size, NativeStack stack);

  void free(long time, long address);

  /** Closes the chunk whose events came since the last call. */
  void endChunk(ChunkSpan chunk);

  /** Part of the input could not be read. */
  void gap(Gap gap);
}

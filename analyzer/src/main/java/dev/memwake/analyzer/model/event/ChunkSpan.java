package dev.memwake.analyzer.model.event;

/**
 * One chunk's place.
 *
 * @param file the name that it came under
 * @param whole false if it was never finished, or could be read only in part
 */
public record ChunkSpan(String file, long start, long end, boolean whole) {
  /** The nearest time inside the chunk. */
  public long clamp(long time) {
    return Math.max(start, Math.min(end, time));
  }
}

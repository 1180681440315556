package dev.memwake.analyzer.read;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/**
 * The first bytes of a chunk.
 *
 * @param start nanoseconds since the epoch
 * @param finished false if the JVM was still writing the chunk
 */
record ChunkHeader(
    int version,
    long size,
    long constantsOffset,
    long metadataOffset,
    long start,
    long duration,
    long startTicks,
    boolean finished,
    boolean compressedIntegers) {

  static final int BYTES = 68;
  static final int NEWEST_VERSION = 2;

  private static final int MAGIC = 0x464C5200; // FLR\0
  private static final long LONGEST = TimeUnit.DAYS.toNanos(3650);

  /** Tells a chunk from every other, even if two copies of it stop at different points. */
  record Identity(long start, long startTicks) {}

  static boolean hasMagic(byte[] bytes) {
    return ByteBuffer.wrap(bytes).getInt(0) == MAGIC;
  }

  static ChunkHeader parse(byte[] bytes) {
    ByteBuffer header = ByteBuffer.wrap(bytes);
    return new ChunkHeader(
        header.getChar(4),
        header.getLong(8),
        header.getLong(16),
        header.getLong(24),
        header.getLong(32),
        header.getLong(40),
        header.getLong(48),
        header.get(64) == 0,
        (header.get(67) & 1) != 0);
  }

  /** Rewrites the header at the start of these bytes. */
  static void setLayout(byte[] bytes, long size, long constantsOffset, long metadataOffset) {
    ByteBuffer.wrap(bytes)
        .putLong(8, size)
        .putLong(16, constantsOffset)
        .putLong(24, metadataOffset);
  }

  Identity identity() {
    return new Identity(start, startTicks);
  }

  boolean plausible() {
    return version >= 1
        && version <= NEWEST_VERSION
        && size >= BYTES
        && start >= 0
        && start < Long.MAX_VALUE / 2
        && duration >= 0
        && duration < LONGEST;
  }

  /** Whether it has what makes events readable, which a JVM first writes after about a second. */
  boolean flushed() {
    return constantsOffset != 0 && metadataOffset != 0;
  }
}

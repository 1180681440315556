package dev.memwake.analyzer.read;

/** Checks the sizes and links that JMC follows on trust, and would follow in a circle for ever. */
final class Framing {
  private static final int METADATA = 0;
  private static final int CONSTANTS = 1;

  private final byte[] bytes;
  private final ChunkHeader header;
  private int position;

  private Framing(byte[] bytes, ChunkHeader header) {
    this.bytes = bytes;
    this.header = header;
  }

  static boolean isSound(byte[] bytes, ChunkHeader header) {
    var framing = new Framing(bytes, header);
    return framing.startsEvent(header.metadataOffset(), METADATA)
        && framing.constantsLinkBackwards()
        && framing.eventsFillTheChunk();
  }

  private boolean constantsLinkBackwards() {
    long offset = header.constantsOffset();
    while (startsEvent(offset, CONSTANTS)) {
      next(Long.BYTES); // start
      next(Long.BYTES); // duration
      long delta = next(Long.BYTES);
      if (delta >= 0) {
        return delta == 0;
      }
      offset += delta;
    }
    return false;
  }

  private boolean eventsFillTheChunk() {
    long offset = ChunkHeader.BYTES;
    while (offset < header.size()) {
      position = (int) offset;
      long size = next(Integer.BYTES);
      if (size <= 0 || size > header.size()) {
        return false;
      }
      offset += size;
    }
    return offset == header.size();
  }

  private boolean startsEvent(long offset, int type) {
    if (offset < ChunkHeader.BYTES || offset >= header.size()) {
      return false;
    }
    position = (int) offset;
    return next(Integer.BYTES) > 0 && next(Long.BYTES) == type;
  }

  /** The next number, which is {@code width} bytes wide unless the chunk compresses them. */
  private long next(int width) {
    long value = 0;
    if (!header.compressedIntegers()) {
      for (int i = 0; i < width; i++) {
        value = value << 8 | nextByte();
      }
      return value;
    }
    for (int shift = 0; shift < 56; shift += 7) {
      long part = nextByte();
      value |= (part & 0x7F) << shift;
      if (part < 0x80) {
        return value;
      }
    }
    return value | nextByte() << 56;
  }

  private long nextByte() {
    return position < header.size() ? bytes[position++] & 0xFF : 0;
  }
}

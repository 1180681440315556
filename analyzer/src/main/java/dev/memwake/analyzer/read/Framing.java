package dev.memwake.analyzer.read;

/** Checks the sizes and links that JMC follows on trust, and would follow in a circle for ever. */
final class Framing {
  private static final int METADATA = 0;
  private static final int CONSTANTS = 1;

  /** The most bytes that a compressed number has. */
  private static final int LONGEST_NUMBER = 9;

  private final byte[] bytes;
  private final int length;
  private final ChunkHeader header;
  private int position;

  /** Looks at {@code length} bytes of a chunk, which begin with its header or with an event. */
  Framing(byte[] bytes, int length, ChunkHeader header) {
    this.bytes = bytes;
    this.length = length;
    this.header = header;
  }

  static boolean isSound(byte[] bytes, ChunkHeader header) {
    var framing = new Framing(bytes, (int) header.size(), header);
    return framing.startsEvent(header.metadataOffset(), METADATA)
        && framing.constantsLinkBackwards()
        && framing.skipEvents(ChunkHeader.BYTES, header.size()) == header.size();
  }

  /** The size of the first event if it is the metadata, or else zero. */
  long metadataSize() {
    return sizeOfEvent(0, METADATA);
  }

  /** The size of the first event if it has all of the chunk's constants, or else zero. */
  long soleConstantsSize() {
    long size = sizeOfEvent(0, CONSTANTS);
    return link() == 0 ? size : 0;
  }

  /**
   * Steps over the events whose sizes are in these bytes.
   *
   * @param chunkEnd where the chunk ends, which may be past these bytes
   * @return where the last of them ends, or zero if a size is impossible
   */
  long skipEvents(int from, long chunkEnd) {
    long limit = chunkEnd == length ? length : length - LONGEST_NUMBER;
    long offset = from;
    while (offset < limit) {
      position = (int) offset;
      long size = next(Integer.BYTES);
      if (size <= 0 || size > chunkEnd - offset) {
        return 0;
      }
      offset += size;
    }
    return offset;
  }

  private boolean constantsLinkBackwards() {
    long offset = header.constantsOffset();
    while (startsEvent(offset, CONSTANTS)) {
      long delta = link();
      if (delta >= 0) {
        return delta == 0;
      }
      offset += delta;
    }
    return false;
  }

  /** How far it is from the constants whose type was just read to the ones before them. */
  private long link() {
    next(Long.BYTES); // start
    next(Long.BYTES); // duration
    return next(Long.BYTES);
  }

  private boolean startsEvent(long offset, int type) {
    return offset >= ChunkHeader.BYTES && offset < length && sizeOfEvent((int) offset, type) > 0;
  }

  /** Zero if the event is of another type. */
  private long sizeOfEvent(int offset, int type) {
    position = offset;
    long size = next(Integer.BYTES);
    return next(Long.BYTES) == type ? size : 0;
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
    return position < length ? bytes[position++] & 0xFF : 0;
  }
}

package dev.memwake.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.NullMarked;

/** A span that is a memory segment. */
@NullMarked
record SegmentSpan(MemorySegment segment, Runnable release) implements Span {
  @Override
  public long start() {
    return segment.address();
  }

  @Override
  public long length() {
    return segment.byteSize();
  }

  @Override
  public byte get(long address) {
    return segment.get(JAVA_BYTE, address - start());
  }

  @Override
  public long getLong(long address) {
    return segment.get(JAVA_LONG_UNALIGNED, address - start());
  }

  @Override
  public void fill(long address, long length, byte value) {
    slice(address, length).fill(value);
  }

  @Override
  public void copyFrom(Span source, long from, long to, long length) {
    slice(to, length).copyFrom(((SegmentSpan) source).slice(from, length));
  }

  @Override
  public ByteBuffer view(long address, int length) {
    return slice(address, length).asByteBuffer();
  }

  @Override
  public boolean shrinkOrFree(long length) {
    free();
    return false;
  }

  @Override
  public void free() {
    release.run();
  }

  private MemorySegment slice(long address, long length) {
    return segment.asSlice(address - start(), length);
  }
}

package dev.memwake.internal.heap;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A span from {@code Unsafe}. */
class UnsafeSpan implements Span {
  private final long start;
  private long length;

  UnsafeSpan(long start, long length) {
    this.start = start;
    this.length = length;
  }

  static @Nullable Span allocate(long length) {
    long start = UnsafeMemory.allocate(length);
    return start == 0 ? null : new UnsafeSpan(start, length);
  }

  @Override
  public long start() {
    return start;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public byte get(long address) {
    return UnsafeMemory.get(address);
  }

  @Override
  public long getLong(long address) {
    return UnsafeMemory.getLong(address);
  }

  @Override
  public void fill(long address, long length, byte value) {
    UnsafeMemory.fill(address, length, value);
  }

  @Override
  public void copyFrom(Span source, long from, long to, long length) {
    UnsafeMemory.copy(from, to, length);
  }

  @Override
  public ByteBuffer view(long address, int length) {
    return DirectBuffers.view(address, length);
  }

  @Override
  public @Nullable Span resize(long newLength) {
    long moved = UnsafeMemory.reallocate(start, newLength);
    return moved == 0 ? null : new UnsafeSpan(moved, newLength);
  }

  @Override
  public boolean shrinkOrFree(long shorter) {
    long moved = UnsafeMemory.reallocate(start, shorter);
    if (moved == start) {
      length = shorter;
    } else {
      UnsafeMemory.free(moved == 0 ? start : moved);
    }
    return moved == start;
  }

  @Override
  public void free() {
    UnsafeMemory.free(start);
  }
}

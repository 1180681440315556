package dev.memwake.internal.heap;

import dev.memwake.format.Fills;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A run of native memory, as the system gave it. Addresses are absolute and are not checked. */
public interface Span {
  /** The alignment of every span's start. */
  int ALIGNMENT = 16;

  long start();

  long length();

  byte get(long address);

  long getLong(long address);

  void fill(long address, long length, byte value);

  /** Whether every byte in the range has this value. */
  default boolean isFilled(long address, long length, byte value) {
    long word = Fills.wordOf(value);
    long end = address + length;
    long at = address;
    if (length < Long.BYTES) {
      while (at < end && get(at) == value) {
        at++;
      }
      return at >= end;
    }
    // With no early exit, the loads need not wait for each other. The last may overlap.
    long differences = getLong(end - Long.BYTES) ^ word;
    for (; at < end - Long.BYTES; at += Long.BYTES) {
      differences |= getLong(at) ^ word;
    }
    return differences == 0;
  }

  /** Copies from a span of the same {@link NativeMemory} into this one. */
  void copyFrom(Span source, long from, long to, long length);

  ByteBuffer view(long address, int length);

  /** The span that takes its place. Null, with this one as it was, if the system refuses. */
  default @Nullable Span resize(long length) {
    return null;
  }

  /** Gives back all but the first bytes. Returns false if that freed the whole span instead. */
  boolean shrinkOrFree(long length);

  void free();
}

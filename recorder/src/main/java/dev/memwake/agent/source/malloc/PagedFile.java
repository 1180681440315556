package dev.memwake.agent.source.malloc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Reads JFR's numbers and strings anywhere in a file, through a cache of half a megabyte. It uses
 * no channel, which would take a direct buffer and be closed by an interrupt.
 */
final class PagedFile implements Closeable {
  /** The JDK reads this much without a malloc, which the profiler would record in turn. */
  private static final int PAGE_BYTES = 8192;

  private static final int MOST_PAGES = 64;
  private static final int LONGEST_STRING = 1 << 16;
  private static final int NULL_STRING = 0;

  private final RandomAccessFile file;
  private final long length;

  /** By their places in the file, the least recently used first. */
  private final Map<Long, byte[]> pages = new LinkedHashMap<>(2 * MOST_PAGES, 0.75f, true);

  private byte[] page = new byte[0];
  private long pageStart;
  private int offset;
  private int limit;

  PagedFile(Path path) throws IOException {
    file = new RandomAccessFile(path.toFile(), "r");
    length = file.length();
  }

  long length() {
    return length;
  }

  long position() {
    return pageStart + offset;
  }

  void seek(long position) {
    if (position >= pageStart && position <= pageStart + limit) {
      offset = (int) (position - pageStart);
    } else {
      pageStart = position;
      offset = 0;
      limit = 0;
    }
  }

  int readByte() throws IOException {
    if (offset == limit) {
      load(position());
    }
    return page[offset++] & 0xFF;
  }

  /** Eight bytes, as in a chunk's header. */
  long readFixedLong() throws IOException {
    long value = 0;
    for (int i = 0; i < Long.BYTES; i++) {
      value = value << Byte.SIZE | readByte();
    }
    return value;
  }

  /** Seven bits to a byte, but for the ninth, which has eight. */
  long readVarLong() throws IOException {
    long value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    return value | (long) readByte() << 56;
  }

  void skipVarLongs(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      readVarLong();
    }
  }

  /** Empty for a null. */
  String readString() throws IOException {
    byte[] bytes = new byte[readStringLength()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) readByte();
    }
    return new String(bytes, UTF_8);
  }

  void skipString() throws IOException {
    int bytes = readStringLength();
    seek(position() + bytes);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private int readStringLength() throws IOException {
    long bytes = readByte() == NULL_STRING ? 0 : readVarLong();
    if (bytes < 0 || bytes > LONGEST_STRING) {
      throw new IOException("a string of " + bytes + " bytes");
    }
    return (int) bytes;
  }

  private void load(long position) throws IOException {
    if (position < 0 || position >= length) {
      throw new EOFException("it ends early");
    }
    pageStart = position & -PAGE_BYTES;
    offset = (int) (position - pageStart);
    limit = (int) Math.min(PAGE_BYTES, length - pageStart);
    byte[] bytes = pages.get(pageStart);
    if (bytes == null) {
      bytes = pages.size() < MOST_PAGES ? new byte[PAGE_BYTES] : evictEldest();
      file.seek(pageStart);
      file.readFully(bytes, 0, limit);
      pages.put(pageStart, bytes);
    }
    page = bytes;
  }

  private byte[] evictEldest() {
    Iterator<byte[]> eldestFirst = pages.values().iterator();
    byte[] eldest = eldestFirst.next();
    eldestFirst.remove();
    return eldest;
  }
}

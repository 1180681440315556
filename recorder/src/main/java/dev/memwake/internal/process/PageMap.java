package dev.memwake.internal.process;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Asks Linux which pages of a range are in RAM. It touches none of them. */
public final class PageMap implements Closeable {
  /**
   * In RAM, and mapped only here. A page that was read but never written lacks the second bit: it
   * is the kernel's shared page of zeros.
   */
  private static final long RESIDENT = 1L << 63 | 1L << 56;

  private static final int PAGES_PER_READ = 512;

  /** A range that needs more reads, which is over 512 MiB, is sampled at even distances. */
  private static final int MOST_READS_PER_RANGE = 256;

  private final RandomAccessFile file;
  private final long pageSize;
  private final ByteBuffer entries =
      ByteBuffer.allocate(PAGES_PER_READ * Long.BYTES).order(ByteOrder.nativeOrder());
  private int reads;

  public PageMap(long pageSize) throws IOException {
    this.file = new RandomAccessFile("/proc/self/pagemap", "r");
    this.pageSize = pageSize;
  }

  /** The bytes of the whole pages in this range that are not in RAM. */
  public long absentBytes(long address, long size) throws IOException {
    long first = (address + pageSize - 1) / pageSize;
    long end = (address + size) / pageSize;
    long stride = Math.max(PAGES_PER_READ, (end - first) / MOST_READS_PER_RANGE);
    long absent = 0;
    for (long page = first; page < end; page += stride) {
      long pages = Math.min(stride, end - page);
      int sampled = (int) Math.min(PAGES_PER_READ, pages);
      absent += absentAmong(page, sampled) * pages / sampled;
    }
    return absent * pageSize;
  }

  /** How often the kernel has been asked. */
  public int reads() {
    return reads;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private int absentAmong(long firstPage, int pages) throws IOException {
    file.seek(firstPage * Long.BYTES);
    file.readFully(entries.array(), 0, pages * Long.BYTES);
    reads++;
    int absent = 0;
    for (int page = 0; page < pages; page++) {
      if ((entries.getLong(page * Long.BYTES) & RESIDENT) != RESIDENT) {
        absent++;
      }
    }
    return absent;
  }
}

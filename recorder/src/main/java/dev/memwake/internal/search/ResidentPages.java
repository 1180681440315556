package dev.memwake.internal.search;

import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.process.Mapping;
import dev.memwake.internal.process.Mappings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells which pages of a mapping were ever written. A library may reserve gigabytes and use little,
 * and to read the rest would have the kernel build page tables for it.
 */
final class ResidentPages implements AutoCloseable {
  private static final long PRESENT_OR_SWAPPED = 3L << 62;

  private final long pageSize = UnsafeMemory.pageSize();
  private final ByteBuffer entries = ByteBuffer.allocate(4096).order(ByteOrder.nativeOrder());
  private final @Nullable RandomAccessFile pageMap = open();

  /** The whole mapping, where the kernel does not say. */
  List<Mappings.Range> in(Mapping mapping) throws IOException {
    if (pageMap == null || mapping.use() == Mapping.Use.FILE) {
      return List.of(new Mappings.Range(mapping.start(), mapping.end()));
    }
    List<Mappings.Range> ranges = new ArrayList<>();
    long runStart = mapping.start();
    pageMap.seek(mapping.start() / pageSize * Long.BYTES);
    entries.limit(0);
    for (long page = mapping.start(); page <= mapping.end(); page += pageSize) {
      if (page == mapping.end() || !isNextWritten(pageMap, (mapping.end() - page) / pageSize)) {
        if (runStart < page) {
          ranges.add(new Mappings.Range(runStart, page));
        }
        runStart = page + pageSize;
      }
    }
    return ranges;
  }

  @Override
  public void close() throws IOException {
    if (pageMap != null) {
      pageMap.close();
    }
  }

  private boolean isNextWritten(RandomAccessFile file, long pagesLeft) throws IOException {
    if (!entries.hasRemaining()) {
      entries.clear().limit((int) Math.min(entries.capacity(), pagesLeft * Long.BYTES));
      file.readFully(entries.array(), 0, entries.limit());
    }
    return (entries.getLong() & PRESENT_OR_SWAPPED) != 0;
  }

  private static @Nullable RandomAccessFile open() {
    try {
      return new RandomAccessFile("/proc/self/pagemap", "r");
    } catch (FileNotFoundException notAllowed) {
      return null;
    }
  }
}

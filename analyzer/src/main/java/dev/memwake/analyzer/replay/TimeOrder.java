package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.sorting.IndirectSort;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds one chunk's rows of numbers, and gives them back in the order of the first, their time.
 *
 * <p>JFR writes each thread's buffer whole, so a chunk is some thousands of sorted stretches. They
 * are merged rather than sorted. As a stretch is only ever read forwards, each row is stored as its
 * difference from the one before, which takes about a quarter of the space.
 */
final class TimeOrder {
  private static final int PAGE_BYTES = 1 << 18;
  private static final int MAX_NUMBER_BYTES = 1 + Long.BYTES;
  private static final int BATCH_ROWS = 1 << 12;
  private static final int PREVIEW_ROWS = 64;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final int width;
  private final int lastRowStart;
  private final long[] previous;
  private final List<byte[]> pages = new ArrayList<>();
  private final LongArrayList stretchTimes = new LongArrayList();
  private final LongArrayList stretchPlaces = new LongArrayList();
  private final IntArrayList stretchFirstRows = new IntArrayList();
  private int rows;
  private byte[] page = new byte[0];
  private int offset = PAGE_BYTES;

  TimeOrder(int width) {
    this.width = width;
    lastRowStart = PAGE_BYTES - width * MAX_NUMBER_BYTES;
    previous = new long[width];
  }

  boolean isEmpty() {
    return rows == 0;
  }

  void add(long[] row) {
    if (offset > lastRowStart) {
      page = new byte[PAGE_BYTES];
      pages.add(page);
      offset = 0;
    }
    if (rows == 0 || row[0] < previous[0]) {
      stretchTimes.add(row[0]);
      stretchPlaces.add((pages.size() - 1L) * PAGE_BYTES + offset);
      stretchFirstRows.add(rows);
      Arrays.fill(previous, 0);
    }
    int at = offset;
    for (int i = 0; i < previous.length; i++) {
      at = write(page, at, row[i] - previous[i]);
      previous[i] = row[i];
    }
    offset = at;
    rows++;
  }

  /**
   * Visits and forgets every row. Rows of one time keep the order in which they were added.
   *
   * @param preview sees each row a little before the visitor does, to fetch what that will need
   */
  void drain(Consumer<long[]> preview, Consumer<long[]> visitor) {
    var merge = new Merge();
    // While the visitor has one batch, another thread merges the next.
    ExecutorService merger = Executors.newSingleThreadExecutor();
    try {
      int count = Math.min(rows, BATCH_ROWS);
      long[][] batch = merge.fill(new long[count][width], count);
      long[][] spare = new long[Math.min(rows - count, BATCH_ROWS)][width];
      for (int left = rows - count; left > 0; left -= count) {
        long[][] next = spare;
        int nextCount = Math.min(left, BATCH_ROWS);
        var merged = CompletableFuture.supplyAsync(() -> merge.fill(next, nextCount), merger);
        visit(batch, count, preview, visitor);
        spare = batch;
        batch = merged.join();
        count = nextCount;
      }
      visit(batch, count, preview, visitor);
    } finally {
      merger.shutdown();
    }
    stretchTimes.clear();
    stretchPlaces.clear();
    stretchFirstRows.clear();
    rows = 0;
    offset = PAGE_BYTES;
    pages.clear();
  }

  private static void visit(
      long[][] batch, int count, Consumer<long[]> preview, Consumer<long[]> visitor) {
    for (int from = 0; from < count; from += PREVIEW_ROWS) {
      int to = Math.min(count, from + PREVIEW_ROWS);
      for (int i = from; i < to; i++) {
        preview.accept(batch[i]);
      }
      for (int i = from; i < to; i++) {
        visitor.accept(batch[i]);
      }
    }
  }

  /**
   * Writes seven bits to a byte. The count of bytes goes first, as trailing zeros, so that a number
   * takes one store and no branch that depends on its length.
   */
  private static int write(byte[] page, int offset, long difference) {
    long bits = difference << 1 ^ difference >> 63;
    int extraBytes = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bits | 1)) / 7;
    if (extraBytes < Long.BYTES) {
      LONGS.set(page, offset, (bits << 1 | 1) << extraBytes);
      return offset + 1 + extraBytes;
    } else {
      page[offset] = 0;
      LONGS.set(page, offset + 1, bits);
      return offset + MAX_NUMBER_BYTES;
    }
  }

  /** Takes rows from whichever stretch has the earliest. */
  private final class Merge {
    private final int[] byStart =
        IndirectSort.mergesort(
            0,
            stretchTimes.size(),
            (a, b) -> Long.compare(stretchTimes.get(a), stretchTimes.get(b)));
    private int opened;

    /** The stretches that have begun and not ended, but for the current one. */
    private final PriorityQueue<Stretch> waiting = new PriorityQueue<>();

    private @Nullable Stretch current;

    /** No other stretch has a row before this time. */
    private long limit;

    long[][] fill(long[][] batch, int count) {
      for (int i = 0; i < count; i++) {
        Stretch stretch = current != null && current.row[0] < limit ? current : earliest();
        System.arraycopy(stretch.row, 0, batch[i], 0, width);
        if (stretch.rowsLeft == 0) {
          current = null;
        } else {
          stretch.readRow();
        }
      }
      return batch;
    }

    private Stretch earliest() {
      if (current != null) {
        waiting.add(current);
      }
      while (opened < byStart.length && nextStart() <= firstWaiting()) {
        waiting.add(new Stretch(byStart[opened++]));
      }
      Stretch earliest = waiting.remove();
      current = earliest;
      limit = Math.min(nextStart(), firstWaiting());
      return earliest;
    }

    private long nextStart() {
      return opened < byStart.length ? stretchTimes.get(byStart[opened]) : Long.MAX_VALUE;
    }

    private long firstWaiting() {
      return waiting.isEmpty() ? Long.MAX_VALUE : waiting.element().row[0];
    }
  }

  /** A sorted stretch that is being read, and its next row. */
  private final class Stretch implements Comparable<Stretch> {
    private final int index;
    private final long[] row = new long[width];
    private int rowsLeft;
    private int pageNumber;
    private byte[] bytes;
    private int position;

    Stretch(int index) {
      this.index = index;
      int end = index + 1 < stretchFirstRows.size() ? stretchFirstRows.get(index + 1) : rows;
      rowsLeft = end - stretchFirstRows.get(index);
      pageNumber = (int) (stretchPlaces.get(index) / PAGE_BYTES);
      position = (int) (stretchPlaces.get(index) % PAGE_BYTES);
      bytes = pages.get(pageNumber);
      readRow();
    }

    @Override
    public int compareTo(Stretch other) {
      int byTime = Long.compare(row[0], other.row[0]);
      return byTime != 0 ? byTime : Integer.compare(index, other.index);
    }

    private void readRow() {
      if (position > lastRowStart) {
        bytes = pages.get(++pageNumber);
        position = 0;
      }
      int at = position;
      for (int i = 0; i < row.length; i++) {
        long word = (long) LONGS.get(bytes, at);
        int length = Long.numberOfTrailingZeros(word) + 1;
        long value;
        if (length <= Long.BYTES) {
          value = (word & -1L >>> (Long.SIZE - Byte.SIZE * length)) >>> length;
          at += length;
        } else {
          value = (long) LONGS.get(bytes, at + 1);
          at += MAX_NUMBER_BYTES;
        }
        row[i] += value >>> 1 ^ -(value & 1);
      }
      position = at;
      rowsLeft--;
    }
  }
}

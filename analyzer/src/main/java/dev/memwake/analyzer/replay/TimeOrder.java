package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.sorting.IndirectSort;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/**
 * Holds one chunk's rows of numbers, and gives them back in the order of the first, their time.
 *
 * <p>JFR writes each thread's buffer whole, so a chunk is some thousands of sorted stretches. They
 * are merged rather than sorted. As a stretch is only ever read forwards, each row is stored as its
 * difference from the one before, which takes about a quarter of the space.
 */
final class TimeOrder {
  private static final int PAGE_BYTES = 1 << 18;
  private static final int MAX_NUMBER_BYTES = 10;

  private final int width;
  private final int lastRowStart;
  private final long[] previous;
  private final List<byte[]> pages = new ArrayList<>();
  private final LongArrayList stretchTimes = new LongArrayList();
  private final LongArrayList stretchPlaces = new LongArrayList();
  private final IntArrayList stretchFirstRows = new IntArrayList();
  private int rows;
  private int pageIndex = -1;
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
      if (++pageIndex == pages.size()) {
        pages.add(new byte[PAGE_BYTES]);
      }
      page = pages.get(pageIndex);
      offset = 0;
    }
    if (rows == 0 || row[0] < previous[0]) {
      stretchTimes.add(row[0]);
      stretchPlaces.add((long) pageIndex * PAGE_BYTES + offset);
      stretchFirstRows.add(rows);
      Arrays.fill(previous, 0);
    }
    for (int i = 0; i < width; i++) {
      write(row[i] - previous[i]);
      previous[i] = row[i];
    }
    rows++;
  }

  /** Visits and forgets every row. Rows of one time keep the order in which they were added. */
  void drain(Consumer<long[]> visitor) {
    int[] byStart =
        IndirectSort.mergesort(
            0,
            stretchTimes.size(),
            (a, b) -> Long.compare(stretchTimes.get(a), stretchTimes.get(b)));
    var open = new PriorityQueue<Stretch>();
    int opened = 0;
    while (opened < byStart.length || !open.isEmpty()) {
      long nextStart = opened < byStart.length ? stretchTimes.get(byStart[opened]) : Long.MAX_VALUE;
      if (opened < byStart.length && (open.isEmpty() || nextStart <= open.element().row[0])) {
        open.add(new Stretch(byStart[opened++]));
        continue;
      }
      Stretch stretch = open.remove();
      long limit = open.isEmpty() ? nextStart : Math.min(nextStart, open.element().row[0]);
      if (stretch.visitBefore(limit, visitor)) {
        open.add(stretch);
      }
    }
    stretchTimes.clear();
    stretchPlaces.clear();
    stretchFirstRows.clear();
    rows = 0;
    pageIndex = -1;
    offset = PAGE_BYTES;
    pages.clear();
  }

  private void write(long difference) {
    long rest = difference << 1 ^ difference >> 63;
    while ((rest & ~0x7FL) != 0) {
      page[offset++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    page[offset++] = (byte) rest;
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

    /** Visits the next row, and then those before the limit. Returns whether any is left. */
    boolean visitBefore(long limit, Consumer<long[]> visitor) {
      do {
        visitor.accept(row);
        if (rowsLeft == 0) {
          return false;
        }
        readRow();
      } while (row[0] < limit);
      return true;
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
      for (int i = 0; i < row.length; i++) {
        long value = 0;
        int shift = 0;
        byte part;
        do {
          part = bytes[position++];
          value |= (part & 0x7FL) << shift;
          shift += 7;
        } while (part < 0);
        row[i] += value >>> 1 ^ -(value & 1);
      }
      rowsLeft--;
    }
  }
}

package dev.memwake.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.memwake.internal.process.Mapping.Use;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads the process's mappings from {@code /proc}, in order of address and with no overlap. It
 * makes a few objects for each mapping, and none for the two dozen lines that describe one.
 */
public final class Mappings {
  /** HotSpot guards a Java thread's stack with four pages, and glibc any other with one. */
  private static final int MOST_GUARD_PAGES = 4;

  /** What is smaller and lies on a guard is a block of {@code guard=page}. */
  private static final long SMALLEST_STACK = 64 << 10;

  private static final long LARGEST_STACK = 32 << 20;

  /** The unused end of one of glibc's arenas looks like a guard under the next, so aligned. */
  private static final long ARENA_ALIGNMENT = 64 << 20;

  /** The columns of a header before its path: range, permissions, offset, device and inode. */
  private static final int COLUMNS_BEFORE_PATH = 5;

  /** Addresses from {@code start} up to but without {@code end}. */
  public record Range(long start, long end) {
    public static final Range NONE = new Range(0, 0);
  }

  private final Range heap;
  private final Consumer<Mapping> action;

  /** Room for a header with the longest path that Linux allows. */
  private final byte[] line = new byte[4096 + 128];

  private int length;
  private long pageSize = 4096;

  // The mapping whose lines are being read.
  private long start;
  private long end;
  private String permissions = "";
  private String path = "";
  private long resident;
  private long swapped;

  private long reportedUpTo;
  private Range inaccessible = Range.NONE;

  private Mappings(Range heap, Consumer<Mapping> action) {
    this.heap = heap;
    this.action = action;
  }

  /**
   * Gives the action each mapping. The kernel takes some 10 µs for each resident mebibyte.
   *
   * @param heap the addresses that are reserved for the Java heap: see {@link Jvm#heapRange}
   * @throws IOException if there is no {@code /proc}
   */
  public static void forEach(Range heap, Consumer<Mapping> action) throws IOException {
    read("/proc/self/smaps", heap, action);
  }

  /** The mappings with 0 resident and swapped bytes, which spares the kernel counting pages. */
  public static List<Mapping> withoutSizes(Range heap) throws IOException {
    List<Mapping> mappings = new ArrayList<>();
    read("/proc/self/maps", heap, mappings::add);
    return mappings;
  }

  private static void read(String file, Range heap, Consumer<Mapping> action) throws IOException {
    // Not by a channel, which would take a direct buffer and give way to an interrupt.
    try (InputStream text = new FileInputStream(file)) {
      parse(text, heap, action);
    }
  }

  static void parse(InputStream text, Range heap, Consumer<Mapping> action) throws IOException {
    Mappings parser = new Mappings(heap, action);
    byte[] buffer = new byte[4096];
    for (int read = text.read(buffer); read >= 0; read = text.read(buffer)) {
      parser.take(buffer, read);
    }
    parser.endMapping();
  }

  private void take(byte[] buffer, int read) {
    for (int i = 0; i < read; i++) {
      if (buffer[i] == '\n') {
        endLine();
        length = 0;
      } else if (length < line.length) {
        line[length++] = buffer[i];
      }
    }
  }

  private void endLine() {
    if (startsWith("Rss:")) {
      resident = figure();
    } else if (startsWith("Swap:")) {
      swapped = figure();
    } else if (reportedUpTo == 0 && startsWith("KernelPageSize:")) {
      pageSize = figure();
    } else if (length > 0 && !Character.isUpperCase(line[0])) {
      endMapping();
      beginMapping(new String(line, 0, length, UTF_8));
    }
  }

  /** Such as {@code 7f00a000-7f00b000 r--p 00000000 fe:00 52 /usr/lib/libz.so}. */
  private void beginMapping(String header) {
    int dash = header.indexOf('-');
    int space = header.indexOf(' ');
    start = Long.parseUnsignedLong(header, 0, dash, 16);
    end = Long.parseUnsignedLong(header, dash + 1, space, 16);
    permissions = header.substring(space + 1, space + 5);
    for (int column = 1; column < COLUMNS_BEFORE_PATH && space >= 0; column++) {
      space = header.indexOf(' ', space + 1);
    }
    path = space < 0 ? "" : header.substring(space).strip();
    resident = 0;
    swapped = 0;
  }

  private void endMapping() {
    if (Long.compareUnsigned(end, reportedUpTo) <= 0) {
      return;
    }
    // The kernel lists a mapping again if it grew between two reads. Only its new part counts.
    long from = Long.compareUnsigned(start, reportedUpTo) < 0 ? reportedUpTo : start;
    double share = (end - from) / (double) (end - start);
    Use use = use();
    inaccessible =
        use != Use.FILE && permissions.startsWith("---") ? new Range(start, end) : Range.NONE;
    reportedUpTo = end;
    action.accept(
        new Mapping(
            from, end, permissions, path, part(resident, share), part(swapped, share), use));
  }

  private Use use() {
    // ZGC maps its heap from a file in memory.
    if ((start < heap.end() && heap.start() < end) || path.startsWith("/memfd:java_heap")) {
      return Use.JAVA_HEAP;
    }
    if (path.startsWith("/")) {
      return Use.FILE;
    }
    return path.equals("[stack]") || liesOnAGuard() ? Use.THREAD_STACK : Use.OTHER;
  }

  private boolean liesOnAGuard() {
    return inaccessible.end() == start
        && inaccessible.end() - inaccessible.start() <= MOST_GUARD_PAGES * pageSize
        && end - start >= SMALLEST_STACK
        && end - start <= LARGEST_STACK
        && start % ARENA_ALIGNMENT != 0;
  }

  private static long part(long bytes, double share) {
    return Math.round(share * (double) bytes);
  }

  private boolean startsWith(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (i >= length || line[i] != name.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** The bytes that a line such as {@code Rss: 12 kB} states. */
  private long figure() {
    long kilobytes = 0;
    for (int i = 0; i < length; i++) {
      if (Character.isDigit(line[i])) {
        kilobytes = 10 * kilobytes + line[i] - '0';
      }
    }
    return kilobytes << 10;
  }
}

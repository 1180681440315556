package dev.memwake.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;

/** Sums the resident bytes in {@code /proc/self/smaps} by what each mapping is for. */
public final class Mappings {
  /** HotSpot guards a Java thread's stack with four pages, and glibc any other with one. */
  private static final int MOST_GUARD_PAGES = 4;

  /** What is smaller and lies on a guard is a block of {@code guard=page}. */
  private static final long SMALLEST_STACK = 64 << 10;

  private static final long LARGEST_STACK = 32 << 20;

  /** The unused end of one of glibc's arenas looks like a guard under the next, so aligned. */
  private static final long ARENA_ALIGNMENT = 64 << 20;

  /** The resident bytes of one use. */
  private static final class Sum {
    long bytes;
  }

  /** Addresses from {@code start} up to but without {@code end}. */
  public record Range(long start, long end) {
    static final Range NONE = new Range(0, 0);

    long size() {
      return end - start;
    }

    boolean overlaps(Range other) {
      return start < other.end && other.start < end;
    }
  }

  /**
   * Resident bytes.
   *
   * @param other the anonymous memory of malloc, of the JVM's insides, and of any mmap
   * @param untouched the bytes of those other mappings that may be written, but are not resident
   * @param count of mappings
   */
  public record Sizes(long heap, long stacks, long files, long other, long untouched, int count) {
    public long total() {
      return heap + stacks + files + other;
    }
  }

  private final Range heapRange;
  private final Sum heap = new Sum();
  private final Sum stacks = new Sum();
  private final Sum files = new Sum();
  private final Sum other = new Sum();

  /** Only the start of a line matters. Most are skipped, and must leave no garbage. */
  private final byte[] line = new byte[128];

  private int length;
  private int count;
  private long writable;
  private long pageSize = 4096;
  private Sum use = other;
  private long seenUpTo;
  private double unseenShare;
  private Range inaccessible = Range.NONE;

  private Mappings(Range heapRange) {
    this.heapRange = heapRange;
  }

  /** Reads the file's text, given the addresses that are reserved for the Java heap. */
  public static Sizes read(InputStream smaps, Range heap) throws IOException {
    Mappings mappings = new Mappings(heap);
    byte[] buffer = new byte[4096];
    for (int read = smaps.read(buffer); read >= 0; read = smaps.read(buffer)) {
      mappings.take(buffer, read);
    }
    return mappings.sizes();
  }

  private Sizes sizes() {
    long untouched = Math.max(0, writable - other.bytes);
    return new Sizes(heap.bytes, stacks.bytes, files.bytes, other.bytes, untouched, count);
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
      use.bytes += Math.round(unseenShare * (double) figure());
    } else if (count == 1 && startsWith("KernelPageSize:")) {
      pageSize = figure();
    } else if (length > 0 && !Character.isUpperCase(line[0])) {
      beginMapping(new String(line, 0, length, ISO_8859_1));
    }
  }

  /** Such as {@code 7f00a000-7f00b000 r--p 00000000 fe:00 52 /usr/lib/libz.so}. */
  private void beginMapping(String header) {
    int dash = header.indexOf('-');
    int space = header.indexOf(' ');
    Range range =
        new Range(
            Long.parseUnsignedLong(header, 0, dash, 16),
            Long.parseUnsignedLong(header, dash + 1, space, 16));
    // The kernel lists a mapping again if it grew between two reads.
    long unseen = range.end() - Math.max(range.start(), Math.min(range.end(), seenUpTo));
    unseenShare = unseen / (double) range.size();
    seenUpTo = Math.max(seenUpTo, range.end());
    // ZGC maps its heap from a file in memory.
    if (range.overlaps(heapRange) || header.contains("/memfd:java_heap")) {
      use = heap;
    } else if (header.indexOf('/') >= 0) {
      use = files;
    } else {
      use = header.endsWith("[stack]") || liesOnAGuard(range) ? stacks : other;
    }
    inaccessible = use != files && header.startsWith("---", space + 1) ? range : Range.NONE;
    if (use == other && header.startsWith("rw", space + 1)) {
      writable += unseen;
    }
    count++;
  }

  private boolean liesOnAGuard(Range range) {
    return inaccessible.end() == range.start()
        && inaccessible.size() <= MOST_GUARD_PAGES * pageSize
        && range.size() >= SMALLEST_STACK
        && range.size() <= LARGEST_STACK
        && range.start() % ARENA_ALIGNMENT != 0;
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

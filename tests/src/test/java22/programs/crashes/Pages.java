package programs.crashes;

import static programs.memory.Raw.UNSAFE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Bugs that only an inaccessible page can show, and a correct program with too many blocks. */
public final class Pages {
  private Pages() {}

  public static void main(String[] args) throws Throwable {
    switch (args[0]) {
      case "c-reads-on" -> measure(name());
      case "view-outlives" -> peek(viewOfAFreedBlock());
      case "unsafe-reads-on" -> readPastTheEnd();
      default -> useMany(Integer.parseInt(args[0]));
    }
  }

  static MemorySegment name() {
    return Arena.ofAuto().allocate(1 << 20).fill((byte) 'n');
  }

  static void measure(MemorySegment name) throws Throwable {
    RawSegments.STRNLEN.invoke(name, Long.MAX_VALUE);
  }

  static ByteBuffer viewOfAFreedBlock() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(100);
    drop(buffer);
    return buffer;
  }

  static void drop(ByteBuffer buffer) {
    UNSAFE.invokeCleaner(buffer);
  }

  static void peek(ByteBuffer view) {
    view.get(5);
  }

  static void readPastTheEnd() {
    UNSAFE.getLong(UNSAFE.allocateMemory(32) + 32);
  }

  static void useMany(int count) {
    List<Long> blocks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      blocks.add(UNSAFE.reallocateMemory(UNSAFE.allocateMemory(1 + i % 40), 1 + i % 5000));
      UNSAFE.setMemory(blocks.get(i), 1 + i % 5000, (byte) 1);
    }
    blocks.forEach(UNSAFE::freeMemory);
    try (Arena arena = Arena.ofConfined()) {
      for (long alignment = 1; alignment <= 1 << 14; alignment *= 2) {
        MemorySegment segment = arena.allocate(alignment % 7, alignment).fill((byte) 1);
        if (segment.address() % alignment != 0) {
          throw new AssertionError(segment);
        }
      }
    }
  }
}

package programs.crashes;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Uses addresses that the JDK does not bound, wrongly or, with an argument, rightly. */
@SuppressWarnings("restricted")
public final class RawSegments {
  static final MethodHandle MALLOC = link("malloc", FunctionDescriptor.of(ADDRESS, JAVA_LONG));
  static final MethodHandle FREE = link("free", FunctionDescriptor.ofVoid(ADDRESS));
  static final MethodHandle STRNLEN =
      link("strnlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_LONG));
  static final MethodHandle MEMSET =
      link("memset", FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_INT, JAVA_LONG));

  private static final MemorySegment EVERYTHING = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private RawSegments() {}

  public static void main(String[] args) throws Throwable {
    if (args.length > 0) {
      correct();
      return;
    }
    readWhenHot();
    writeThroughASlice();
    copyOut();
    fill();
    overreach();
    readThroughEverything();
    readWithNoBoundWhenHot();
    readTheBlockLastRead();
    readAfterFree();
    giveToC();
    letCOverflow();
  }

  static MethodHandle link(String name, FunctionDescriptor type) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().find(name).orElseThrow(), type);
  }

  static MemorySegment raw(MemorySegment segment, long size) {
    return MemorySegment.ofAddress(segment.address()).reinterpret(size);
  }

  static MemorySegment stale() {
    try (Arena arena = Arena.ofConfined()) {
      return raw(arena.allocate(64), 64);
    }
  }

  static void readWhenHot() {
    Arena arena = Arena.ofConfined();
    MemorySegment counters = raw(arena.allocate(64), 64);
    for (int i = 0; i <= 100_000; i++) {
      if (i == 100_000) {
        arena.close();
      }
      counters.get(JAVA_INT, 8);
    }
  }

  static void writeThroughASlice() {
    JAVA_LONG.varHandle().getAndAdd(stale().asSlice(16, 8), 0L, 1L);
  }

  static void copyOut() {
    stale().asReadOnly().toArray(JAVA_BYTE);
  }

  static void fill() {
    stale().fill((byte) 1);
  }

  static void overreach() {
    try (Arena arena = Arena.ofConfined()) {
      arena.allocate(10).reinterpret(16).get(JAVA_INT, 8);
    }
  }

  static void readThroughEverything() {
    EVERYTHING.get(JAVA_BYTE, stale().address());
  }

  static void readWithNoBoundWhenHot() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment counters = raw(arena.allocate(400_000), Long.MAX_VALUE);
      for (int i = 0; i <= 100_000; i++) {
        counters.getAtIndex(JAVA_INT, i);
      }
    }
  }

  /** Data that looks like poison has the check look its block up, and remember it. */
  static void readTheBlockLastRead() {
    long address;
    try (Arena arena = Arena.ofConfined()) {
      address = arena.allocate(8192).fill((byte) 0xCD).address();
      EVERYTHING.get(JAVA_INT, address);
    }
    EVERYTHING.get(JAVA_INT, address);
  }

  static void readAfterFree() throws Throwable {
    MemorySegment block = ((MemorySegment) MALLOC.invokeExact(32L)).reinterpret(32);
    FREE.invokeExact(block);
    block.get(JAVA_LONG, 24);
  }

  static void giveToC() throws Throwable {
    STRNLEN.invoke(stale(), 8L);
  }

  static void letCOverflow() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(20);
      MEMSET.invoke(buffer, 1, 24L);
      STRNLEN.invoke(buffer, 8L);
    }
  }

  /** A struct's last field may be left out, a segment may be unbounded, and C may get an end. */
  static void correct() throws Throwable {
    MemoryLayout entry =
        MemoryLayout.structLayout(
            JAVA_LONG.withName("id"), MemoryLayout.sequenceLayout(256, JAVA_BYTE));
    MemorySegment closed;
    try (Arena arena = Arena.ofConfined()) {
      closed = arena.allocateFrom("fifteen letters");
      entry
          .varHandle(MemoryLayout.PathElement.groupElement("id"))
          .get(raw(arena.allocate(8, 8), entry.byteSize()), 0L);
      System.out.println(raw(closed, Long.MAX_VALUE).getString(0));
      STRNLEN.invoke(closed.asSlice(closed.byteSize()), 0L);
      MemorySegment.copy(raw(closed, 100), 16, closed, 0, 0);
    }
    try {
      STRNLEN.invoke(closed, 1L);
    } catch (IllegalStateException refused) {
      System.out.println("refused");
    }
  }
}

package programs.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One bug in each method. */
public final class ForeignBugs {
  static final List<Arena> KEPT = new ArrayList<>();

  public static void main(String[] args) throws Throwable {
    droppedArena();
    keptArena();
    unclosedMapping();
    overflowInC();
    overflowOfALiveSegment();
    writeAfterClose();
    callocLeak();
    reallocLeak();
    failedRealloc();
    doubleFree();
    interiorFree();
    Raw.collect();
  }

  static void droppedArena() {
    Arena.ofConfined().allocate(11);
  }

  static void keptArena() {
    KEPT.add(Arena.ofShared());
    for (int i = 0; i < 20; i++) {
      KEPT.get(0).allocateFrom("eleven char");
    }
  }

  static void unclosedMapping() throws Exception {
    try (FileChannel file = FileChannel.open(Files.write(Path.of("data"), new byte[99]))) {
      for (int i = 0; i < 20; i++) {
        file.map(FileChannel.MapMode.READ_ONLY, 0, 99, KEPT.get(0));
      }
    }
  }

  static void overflowInC() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      Libc.MEMSET.invokeExact(arena.allocate(13, 64).address(), 0, 14L);
    }
  }

  static void overflowOfALiveSegment() throws Throwable {
    Libc.MEMSET.invokeExact(Arena.global().allocate(14).address(), 0, 16L);
  }

  static void writeAfterClose() throws Throwable {
    long address;
    try (Arena arena = Arena.ofShared()) {
      address = arena.allocate(15).address();
    }
    Libc.MEMSET.invokeExact(address, 0, 1L);
  }

  static void callocLeak() throws Throwable {
    for (int i = 0; i < 5; i++) {
      long block = (long) Libc.CALLOC_AS_LONG.invokeExact(4L, 4L);
      if (i > 1) {
        Libc.FREE_UNBOUND.invokeExact(block);
      }
    }
  }

  static void reallocLeak() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = arena.allocate(Linker.Option.captureStateLayout());
      MemorySegment block = MemorySegment.NULL;
      for (long size = 10; size <= 1000; size *= 10) {
        block = (MemorySegment) Libc.REALLOC_WITH_ERRNO.invokeExact(errno, block, size);
      }
    }
  }

  static void failedRealloc() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = arena.allocate(Linker.Option.captureStateLayout());
      MemorySegment block = (MemorySegment) Libc.MALLOC.invokeExact(18L);
      block = (MemorySegment) Libc.REALLOC_WITH_ERRNO.invokeExact(errno, block, Long.MAX_VALUE);
      Libc.FREE.invokeExact(block);
    }
  }

  static void interiorFree() throws Throwable {
    for (long offset : new long[] {0, 16}) {
      Libc.FREE_UNBOUND.invokeExact((long) Libc.CALLOC_AS_LONG.invokeExact(1L, 64L) + offset);
    }
  }

  static void doubleFree() throws Throwable {
    MemorySegment block = (MemorySegment) Libc.MALLOC.invokeExact(17L);
    Libc.FREE.invokeExact(block);
    Libc.FREE.invokeExact(block);
  }
}

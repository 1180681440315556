package programs.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static programs.memory.Raw.require;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A correct program that uses the foreign API, also from virtual threads. */
public final class ForeignVerdicts {
  static final List<Object> OWNERS = new ArrayList<>();
  static MemorySegment kept;

  public static void main(String[] args) throws Throwable {
    zeroedAndAligned();
    fromVirtualThreads();
    freeWhatCMade();
    handedToC();
    global();
    keptAutomatic();
    droppedAutomatic();
    freedWithAnAutomaticArena();
    closedByACleaner();
  }

  static void zeroedAndAligned() {
    try (Arena arena = Arena.ofConfined()) {
      for (long alignment = 1; alignment <= 8192; alignment *= 2) {
        for (int size : new int[] {0, 1, 7, 8, 9, 1000}) {
          MemorySegment segment = arena.allocate(size, alignment);
          require(segment.address() % alignment == 0, "it is aligned");
          require(Arrays.equals(segment.toArray(JAVA_BYTE), new byte[size]), "it is zeroed");
          segment.fill((byte) 1);
        }
      }
      try {
        arena.allocate(-1);
      } catch (IllegalArgumentException expected) {
        Raw.UNSAFE.freeMemory(Raw.UNSAFE.allocateMemory(8));
      }
    }
  }

  static void fromVirtualThreads() throws Exception {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var tasks = new ArrayList<Future<?>>();
      for (int i = 0; i < 500; i++) {
        byte[] data = new byte[1 + i * 37];
        Path file = Path.of("file" + i);
        tasks.add(
            threads.submit(
                () -> {
                  try (Arena arena = Arena.ofConfined()) {
                    arena.allocate(data.length);
                    Thread.yield();
                    Files.write(file, data);
                  }
                  require(Arrays.equals(Files.readAllBytes(file), data), "the file is whole");
                  return null;
                }));
      }
      for (var task : tasks) {
        task.get();
      }
    }
  }

  static void freeWhatCMade() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      for (int i = 0; i < 100; i++) {
        Libc.FREE.invokeExact((MemorySegment) Libc.MALLOC.invokeExact(5L));
        Libc.FREE.invokeExact((MemorySegment) Libc.STRDUP.invokeExact(arena.allocateFrom("text")));
      }
    }
  }

  /** The arena's release says nothing of who frees the other block. */
  static void handedToC() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      arena.allocate(1);
    }
    MemorySegment block = (MemorySegment) Libc.MALLOC.invokeExact(33L);
    MemorySegment unused = (MemorySegment) Libc.REALLOCARRAY.invokeExact(block, 0L, 0L);
  }

  static void freedWithAnAutomaticArena() throws Throwable {
    Libc.FREE.invokeExact((MemorySegment) Libc.MALLOC.invokeExact(1L));
    MemorySegment block = (MemorySegment) Libc.MALLOC.invokeExact(77L);
    OWNERS.add(block.reinterpret(77, Arena.ofAuto(), ForeignVerdicts::free));
  }

  private static void free(MemorySegment block) {
    try {
      Libc.FREE.invokeExact(block);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  static void closedByACleaner() {
    Arena arena = Arena.ofShared();
    Cleaner.create().register(OWNERS, arena::close);
    arena.allocate(88);
  }

  static void global() {
    Arena.global().allocate(44);
  }

  static void keptAutomatic() {
    kept = Arena.ofAuto().allocate(55);
  }

  static void droppedAutomatic() {
    Arena.ofAuto().allocate(66);
  }
}

package programs.reports;

import static programs.memory.Raw.UNSAFE;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Makes its resident size rise for eight seconds, in the way that its argument names. */
public final class Swelling {
  /** The native methods, for a test to compile. */
  public static final String C_SOURCE =
      """
      #include <stdlib.h>
      #include <string.h>
      #include <sys/mman.h>
      void Java_programs_reports_Swelling_map(void *env, void *type) {
        memset(mmap(0, 61440, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 61440);
      }
      void Java_programs_reports_Swelling_lose(void *env, void *type) {
        memset(malloc(60000), 1, 60000);
      }
      /* Keeps the start of each block, so that the holes fit no later one. A hole that happens to
         be larger soon shrinks by those starts, and does not stall the rise. */
      void Java_programs_reports_Swelling_fragment(void *env, void *type) {
        static void *last;
        void *block = memset(malloc(60000), 1, 60000);
        last = realloc(last, 4000) ? block : NULL;
      }
      """;

  private static final int STEPS = 4000;
  private static final long NANOS_PER_STEP = 2_000_000;
  private static final List<byte[]> KEPT = new ArrayList<>();

  private static long hardlyWritten;

  private Swelling() {}

  public static void main(String[] arguments) throws InterruptedException {
    if (arguments.length > 1) {
      System.load(arguments[1]);
    }
    if (arguments[0].equals("lose")) {
      hardlyWritten = UNSAFE.allocateMemory(256 << 20);
      UNSAFE.setMemory(hardlyWritten, 16 << 20, (byte) 1);
    }
    long start = System.nanoTime();
    for (int step = 0; step < STEPS; step++) {
      TimeUnit.NANOSECONDS.sleep(start + step * NANOS_PER_STEP - System.nanoTime());
      switch (arguments[0]) {
        case "lose" -> lose();
        case "map" -> map();
        case "fragment" -> fragment();
        default -> fillHeapAndQuarantine();
      }
    }
  }

  private static void fillHeapAndQuarantine() {
    KEPT.add(new byte[50_000]);
    UNSAFE.freeMemory(UNSAFE.allocateMemory(30_000));
  }

  private static native void lose();

  private static native void map();

  private static native void fragment();
}

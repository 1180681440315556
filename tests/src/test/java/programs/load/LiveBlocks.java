package programs.load;

import static programs.memory.Raw.UNSAFE;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import programs.memory.Raw;

/** Prints the heap that each of a million live blocks takes. */
public final class LiveBlocks {
  public static void main(String[] args) {
    long[] blocks = new long[1_000_000];
    long before = heapInUse();
    Arrays.setAll(blocks, i -> UNSAFE.allocateMemory(256));
    System.out.println((double) (heapInUse() - before) / blocks.length);
    Arrays.stream(blocks).forEach(UNSAFE::freeMemory);
  }

  static long heapInUse() {
    Raw.collect();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}

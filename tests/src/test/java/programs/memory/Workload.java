package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** A correct program that prints all that it can observe of its memory. */
public final class Workload {
  public static void main(String[] args) throws Exception {
    System.out.println(IntStream.range(0, 4).parallel().mapToLong(Workload::churn).sum());
    directBuffers();
    for (long size : new long[] {-1, 0, 1L << 55, Long.MAX_VALUE}) {
      long kept = UNSAFE.allocateMemory(8);
      try {
        System.out.println(UNSAFE.allocateMemory(size));
      } catch (IllegalArgumentException | OutOfMemoryError e) {
        System.out.println(e);
      }
      try {
        // With Native Memory Tracking, JDK 17 itself crashes after a realloc that finds no memory.
        kept = UNSAFE.reallocateMemory(kept, size == 1L << 55 ? 1 : size);
      } catch (IllegalArgumentException | OutOfMemoryError e) {
        System.out.println(e);
      }
      UNSAFE.freeMemory(kept);
    }
    for (String name : Object.class.getModule().getPackages().stream().sorted().toList()) {
      if (Object.class.getModule().isOpen(name, Workload.class.getModule())
          || (name.contains(".internal")
              && Object.class.getModule().isExported(name, Workload.class.getModule()))) {
        System.out.println("can reach " + name);
      }
    }
  }

  /** The data is full of the guards' and the poison's own bytes. */
  static long churn(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    byte[] values = {(byte) 0xEF, (byte) 0xCD, (byte) 0xBA, 0};
    CRC32 sum = new CRC32();
    for (int round = 0; round < 2000; round++) {
      int size = 1 + random.nextInt(100);
      long block = UNSAFE.allocateMemory(size);
      sum.update((int) (block % 16));
      for (int i = 0; i < size; i++) {
        UNSAFE.putByte(block + i, values[random.nextInt(values.length)]);
      }
      block = UNSAFE.reallocateMemory(block, size + random.nextInt(5000));
      for (int i = 0; i < size; i++) {
        sum.update(UNSAFE.getByte(null, block + i));
      }
      UNSAFE.freeMemory(block);
    }
    return sum.getValue();
  }

  static void directBuffers() throws Exception {
    BufferPoolMXBean pool =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(each -> each.getName().equals("direct"))
            .findAny()
            .orElseThrow();
    long alignment = Boolean.getBoolean("sun.nio.PageAlignDirectMemory") ? 4096 : 16;
    for (int size : new int[] {0, 1, 13, 4096, 100_001}) {
      long before = pool.getMemoryUsed();
      ByteBuffer buffer = ByteBuffer.allocateDirect(size);
      System.out.println(buffer.equals(ByteBuffer.allocate(size)));
      System.out.println(UnsafeBugs.addressOf(buffer) % alignment);
      System.out.println(pool.getMemoryUsed() - before);
      UNSAFE.invokeCleaner(buffer);
      System.out.println(pool.getMemoryUsed() - before);
    }
  }
}

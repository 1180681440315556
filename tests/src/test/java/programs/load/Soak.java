package programs.load;

import static programs.memory.Raw.UNSAFE;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.zip.Inflater;

/** Keeps a steady set of blocks turning over for ten minutes, and prints its footprint each one. */
public final class Soak {
  private static final int SLOTS = 10_000;

  public static void main(String[] args) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    long[] blocks = new long[SLOTS];
    ByteBuf[] buffers = new ByteBuf[SLOTS];
    long steps = 0;
    for (int minute = 1; minute <= 10; minute++) {
      long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
      for (; System.nanoTime() - end < 0; steps++) {
        int slot = random.nextInt(SLOTS);
        UNSAFE.freeMemory(blocks[slot]);
        blocks[slot] = UNSAFE.allocateMemory(1 + random.nextInt(4096));
        if (buffers[slot] != null) {
          buffers[slot].release();
        }
        buffers[slot] = ByteBufAllocator.DEFAULT.directBuffer(1 + random.nextInt(4096));
        if (steps % 100 == 0) {
          UNSAFE.invokeCleaner(ByteBuffer.allocateDirect(1000));
          new Inflater().end();
        }
      }
      System.out.printf(
          "  minute %2d: heap %d MB, %s, %,d steps%n",
          minute, LiveBlocks.heapInUse() >> 20, residentSize(), steps);
    }
  }

  private static String residentSize() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmRSS"))
        .map(line -> "resident " + (Long.parseLong(line.replaceAll("\\D", "")) >> 10) + " MB")
        .findAny()
        .orElseThrow();
  }
}

package programs.recording;

import dev.memwake.Block;
import dev.memwake.TrackingAllocator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Replaces blocks at random as fast as it can, and exits with all of them live. */
public final class Flood {
  public static final int BLOCK_BYTES = 64;

  private static final TrackingAllocator HEAP = TrackingAllocator.create();

  private Flood() {}

  /** Takes the number of threads, of events and of live blocks. */
  public static void main(String[] arguments) throws InterruptedException {
    int count = Integer.parseInt(arguments[0]);
    long replacements = Long.parseLong(arguments[1]) / 2 / count;
    int live = Integer.parseInt(arguments[2]) / count;
    List<Thread> threads =
        IntStream.range(0, count)
            .mapToObj(seed -> new Thread(() -> replace(replacements, live, seed)))
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private static void replace(long count, int live, long seed) {
    var random = new SplittableRandom(seed);
    Block[] blocks = new Block[live];
    for (long i = 0; i < count + live; i++) {
      int slot = i < live ? (int) i : random.nextInt(live);
      if (blocks[slot] != null) {
        blocks[slot].free();
      }
      blocks[slot] = HEAP.malloc(BLOCK_BYTES);
    }
  }
}

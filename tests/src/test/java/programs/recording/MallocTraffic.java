package programs.recording;

import static programs.memory.Raw.UNSAFE;

import java.util.SplittableRandom;
import one.profiler.AsyncProfiler;

/** Two threads that replace blocks at random under async-profiler, which writes malloc.jfr. */
public final class MallocTraffic {
  private static final int LIVE_BLOCKS_PER_THREAD = 50_000;

  private MallocTraffic() {}

  /** Takes the number of events to make. */
  public static void main(String[] arguments) throws Exception {
    long replacements = Long.parseLong(arguments[0]) / 4;
    AsyncProfiler profiler = AsyncProfiler.getInstance();
    profiler.execute("start,nativemem,jfr,file=malloc.jfr");
    var other = new Thread(() -> replace(replacements, 1));
    other.start();
    replace(replacements, 2);
    other.join();
    profiler.execute("stop");
  }

  private static void replace(long count, long seed) {
    var random = new SplittableRandom(seed);
    long[] blocks = new long[LIVE_BLOCKS_PER_THREAD];
    for (long i = 0; i < count + blocks.length; i++) {
      int slot = i < blocks.length ? (int) i : random.nextInt(blocks.length);
      UNSAFE.freeMemory(blocks[slot]);
      blocks[slot] = allocate(random.nextInt(32), 16 + random.nextInt(512));
    }
  }

  private static long allocate(int depth, int size) {
    return depth == 0 ? UNSAFE.allocateMemory(size) : allocate(depth - 1, size);
  }
}

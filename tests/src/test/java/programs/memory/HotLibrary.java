package programs.memory;

import static programs.memory.Raw.UNSAFE;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import programs.vendor.Memory;

/** Bugs, and correct code, behind a library's call that is hot. */
public final class HotLibrary {
  public static final int LEAKS = 40;
  public static final int SIZE = 96;
  public static final int WARM_UP = 20_000;
  public static final int CALLS_BETWEEN_LEAKS = 5003;
  public static final int BURST = 300;
  public static final int GROWTH_STEPS = 600;

  private static final List<Object> KEPT = new ArrayList<>();
  private static final Queue<Long> CACHE = new ArrayDeque<>();

  private static final Map<Integer, Long> BY_KEY = new HashMap<>();
  private static long scratch;

  private HotLibrary() {}

  public static void main(String[] args) throws InterruptedException {
    churn(WARM_UP);
    scratch = innocent();
    switch (args[0]) {
      case "lost" -> leak(() -> guilty());
      case "held" -> leak(() -> KEPT.add(guilty()));
      case "netty" -> leakCopies();
      case "overflow" -> leak(HotLibrary::overflow);
      case "growth" -> grow();
      case "cache" -> turnOver(0);
      case "beside-a-cache" -> turnOver(LEAKS);
      case "in-a-cache" -> pinAmongTurnover();
      default -> burst();
    }
  }

  private static void churn(int blocks) {
    for (int i = 0; i < blocks; i++) {
      Memory.give(Memory.take(SIZE));
    }
  }

  private static long innocent() {
    return Memory.take(SIZE + 1);
  }

  private static long guilty() {
    return Memory.take(SIZE);
  }

  private static void leak(Runnable once) {
    churn(10 * WARM_UP);
    for (int i = 0; i < LEAKS; i++) {
      churn(CALLS_BETWEEN_LEAKS);
      once.run();
    }
  }

  private static void overflow() {
    long address = Memory.take(SIZE);
    UNSAFE.putByte(address + SIZE, (byte) 1);
    Memory.give(address);
  }

  private static void leakCopies() {
    ByteBuf template = PooledByteBufAllocator.DEFAULT.heapBuffer().writeZero(SIZE);
    for (int i = 1; i <= (LEAKS + 4) * CALLS_BETWEEN_LEAKS; i++) {
      template.copy().release();
      if (i % CALLS_BETWEEN_LEAKS == 0 && i > 4 * CALLS_BETWEEN_LEAKS) {
        guiltyCopy(template);
      }
    }
    template.release();
  }

  private static void guiltyCopy(ByteBuf template) {
    template.copy();
  }

  private static void grow() throws InterruptedException {
    for (int step = -20; step < GROWTH_STEPS; step++) {
      for (int i = 0; i < 500; i++) {
        Memory.clean(Memory.buffer(SIZE));
      }
      if (step >= 0) {
        keepBuffer();
      }
      Thread.sleep(10);
    }
  }

  private static void keepBuffer() {
    KEPT.add(Memory.buffer(20_000));
  }

  /** Two callers fill one bounded cache, which goes quiet while the line stays busy. */
  private static void turnOver(int leaks) {
    for (int i = 0; i < 100_000; i++) {
      CACHE.add(i % 3 == 0 ? Memory.take(SIZE) : innocent());
      if (CACHE.size() > 2000) {
        Memory.give(CACHE.remove());
      }
      if (i > 90_000 && i % 200 == 0 && KEPT.size() < leaks) {
        KEPT.add(guilty());
      }
    }
    churn(leaks == 0 ? 10 * WARM_UP : 0);
  }

  /** A bounded cache and a leak share one map, one line and one size. */
  private static void pinAmongTurnover() {
    for (int key = 0; key < (LEAKS + 5) * CALLS_BETWEEN_LEAKS; key++) {
      BY_KEY.put(key, cached());
      if (key >= 100) {
        Memory.give(BY_KEY.remove(key - 100));
      }
      if (key % CALLS_BETWEEN_LEAKS == 0 && key >= 5 * CALLS_BETWEEN_LEAKS) {
        BY_KEY.put(-key, guilty());
      }
    }
  }

  private static long cached() {
    return Memory.take(SIZE);
  }

  /** The peak lasts some microseconds, in the middle of a flood. */
  private static void burst() {
    churn(10 * WARM_UP);
    long[] blocks = new long[BURST];
    for (int i = 0; i < BURST; i++) {
      blocks[i] = Memory.take(100_000);
    }
    for (long block : blocks) {
      Memory.give(block);
    }
    churn(10 * WARM_UP);
    UNSAFE.putByte(scratch, (byte) 1);
  }
}

package programs.junit;

import static programs.memory.Raw.UNSAFE;

import dev.memwake.Block;
import dev.memwake.TrackingAllocator;
import dev.memwake.junit.MemoryChecked;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/** Tests whose work is done on other threads. */
final class Threads {
  private static final TrackingAllocator HEAP = TrackingAllocator.create();

  private Threads() {}

  private static ExecutorService newPool() {
    return Executors.newSingleThreadExecutor(
        task -> {
          Thread thread = new Thread(task, "pool");
          thread.setDaemon(true);
          return thread;
        });
  }

  private static void inNewThread(Runnable work) throws InterruptedException {
    Thread thread = new Thread(work, "started");
    thread.start();
    thread.join();
  }

  @MemoryChecked
  @TestMethodOrder(MethodOrderer.MethodName.class)
  static class InTurn {
    private static final ExecutorService POOL = newPool();

    @Test
    void firstStartsThePool() throws Exception {
      POOL.submit(() -> HEAP.malloc(1).free()).get();
    }

    @Test
    void leaksInThePool() throws Exception {
      POOL.submit(() -> HEAP.malloc(2)).get();
    }

    @Test
    void leaksInItsOwnThread() throws Exception {
      inNewThread(() -> HEAP.malloc(3));
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void leaksUnderATimeout() {
      HEAP.malloc(4);
    }
  }

  /** It runs with a wait that is longer than a forked JVM may live. */
  @MemoryChecked
  static class Late {
    @Test
    void releasesLate() {
      Block block = HEAP.malloc(1);
      CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(block::free);
    }
  }

  /** The latches keep the test that started the pool running while the others leak. */
  @Execution(ExecutionMode.CONCURRENT)
  static class AtOnce {
    private static final ExecutorService POOL = newPool();
    private static final CountDownLatch STARTED = new CountDownLatch(1);
    private static final CountDownLatch OTHERS = new CountDownLatch(5);

    @Test
    @MemoryChecked
    void startsThePool() throws Exception {
      POOL.submit(STARTED::countDown).get();
      OTHERS.await();
    }

    @Test
    @MemoryChecked
    void leaks() throws Exception {
      meanwhile(() -> HEAP.malloc(11));
    }

    @Test
    @MemoryChecked
    void leaksInItsOwnThread() throws Exception {
      meanwhile(() -> inNewThread(() -> HEAP.malloc(12)));
    }

    @Test
    @MemoryChecked
    void leaksInThePool() throws Exception {
      meanwhile(() -> POOL.submit(() -> HEAP.malloc(13)).get());
    }

    @Test
    @MemoryChecked
    void leaksInThePoolWithItsAllocator(TrackingAllocator heap) throws Exception {
      meanwhile(() -> POOL.submit(() -> heap.malloc(14)).get());
    }

    @Test
    void isNotChecked() throws Exception {
      meanwhile(() -> HEAP.malloc(15));
    }

    private interface Work {
      void run() throws Exception;
    }

    private static void meanwhile(Work work) throws Exception {
      STARTED.await();
      work.run();
      OTHERS.countDown();
    }
  }

  @Isolated
  @MemoryChecked
  static class Apart {
    @Test
    void leaksInAPool() throws Exception {
      newPool().submit(() -> HEAP.malloc(16)).get();
    }
  }

  @MemoryChecked
  @Execution(ExecutionMode.CONCURRENT)
  static class Crowd {
    @RepeatedTest(200)
    void leaksEveryFiftieth(RepetitionInfo info) throws Exception {
      for (int i = 0; i < 20; i++) {
        UNSAFE.freeMemory(UNSAFE.allocateMemory(64));
      }
      int number = info.getCurrentRepetition();
      inNewThread(() -> HEAP.malloc(1).free());
      if (number % 50 == 0) {
        UNSAFE.allocateMemory(number);
      }
    }
  }
}

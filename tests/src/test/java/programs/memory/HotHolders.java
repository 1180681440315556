package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Blocks of a hot line whose verdicts would follow from their callers. */
public final class HotHolders {
  public static final int LEAKS = 30;

  private static final int CONSUMERS = 6;
  private static final int HANDED_OVER = 30_000;

  private static Stage stages;

  private record Stage(long address, Stage next) {}

  private interface Work {
    void run() throws InterruptedException;
  }

  private HotHolders() {}

  public static void main(String[] args) throws InterruptedException {
    churn(20_000);
    switch (args[0]) {
      case "handOver" -> handOver();
      case "stages" -> buildStages();
      default -> leakBesideAHolder();
    }
  }

  private static long take() {
    return UNSAFE.allocateMemory(64);
  }

  private static void churn(int blocks) {
    for (int i = 0; i < blocks; i++) {
      UNSAFE.freeMemory(take());
    }
  }

  /** Each consumer is still at work on its last block at exit. */
  private static void handOver() throws InterruptedException {
    BlockingQueue<long[]> queue = new LinkedBlockingQueue<>(1);
    CountDownLatch busy = new CountDownLatch(CONSUMERS);
    for (int i = 0; i < CONSUMERS; i++) {
      start(() -> consume(queue, busy));
    }
    for (int i = 0; i < HANDED_OVER + CONSUMERS; i++) {
      queue.put(new long[] {take(), i});
    }
    busy.await();
  }

  private static void consume(BlockingQueue<long[]> queue, CountDownLatch busy)
      throws InterruptedException {
    while (!Thread.interrupted()) {
      long[] task = queue.take();
      long address = task[0];
      task[0] = 0;
      if (task[1] >= HANDED_OVER) {
        waitForEver(busy);
      }
      UNSAFE.freeMemory(address);
    }
  }

  private static void buildStages() {
    stages = new Stage(take(), stages);
    stages = new Stage(take(), stages);
    stages = new Stage(take(), stages);
    stages = new Stage(take(), stages);
  }

  /** One thread rightly holds a block, and another that goes on running loses many. */
  private static void leakBesideAHolder() throws InterruptedException {
    CountDownLatch holding = new CountDownLatch(1);
    start(
        () -> {
          long address = take();
          waitForEver(holding);
          UNSAFE.freeMemory(address);
        });
    holding.await();
    CountDownLatch leaked = new CountDownLatch(1);
    start(
        () -> {
          for (int i = 0; i < LEAKS; i++) {
            churn(10_000);
            take();
          }
          waitForEver(leaked);
        });
    leaked.await();
  }

  private static void waitForEver(CountDownLatch waiting) {
    waiting.countDown();
    while (!Thread.interrupted()) {
      LockSupport.park();
    }
  }

  private static void start(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}

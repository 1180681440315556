package programs.memory;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** Virtual threads take blocks from a queue, and each is stuck with one when the program ends. */
public final class VirtualConsumers {
  private static final BlockingQueue<Long> JOBS = new LinkedBlockingQueue<>();
  private static final Semaphore TAKEN = new Semaphore(0);
  private static final Semaphore BACK_END = new Semaphore(20);

  private VirtualConsumers() {}

  public static void main(String[] args) {
    for (int consumer = 0; consumer < 5; consumer++) {
      Thread.startVirtualThread(VirtualConsumers::consume);
    }
    for (int job = 0; job < 25; job++) {
      JOBS.add(Raw.UNSAFE.allocateMemory(8));
    }
    TAKEN.acquireUninterruptibly(25);
  }

  private static void consume() {
    try {
      while (true) {
        long job = JOBS.take();
        TAKEN.release();
        BACK_END.acquire();
        Raw.UNSAFE.freeMemory(job);
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}

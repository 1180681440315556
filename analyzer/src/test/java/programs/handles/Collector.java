package programs.handles;

import java.lang.ref.Cleaner;
import java.util.concurrent.CountDownLatch;

/** Waits for the garbage collector. */
final class Collector {
  private static final Cleaner CLEANER = Cleaner.create();

  private Collector() {}

  static void collect() throws InterruptedException {
    CountDownLatch collected = new CountDownLatch(1);
    CLEANER.register(new Object(), collected::countDown);
    System.gc();
    collected.await();
  }
}

package programs.handles;

import java.lang.ref.Cleaner;
import java.util.concurrent.CountDownLatch;

/** Waits for the garbage collector. */
final class Collector {
  private static final Cleaner CLEANER = Cleaner.create();

  private Collector() {}

  /** Twice, since one collection's references are all queued before any of the next one's. */
  static void collect() throws InterruptedException {
    for (int i = 0; i < 2; i++) {
      CountDownLatch collected = new CountDownLatch(1);
      CLEANER.register(new Object(), collected::countDown);
      System.gc();
      collected.await();
    }
  }
}

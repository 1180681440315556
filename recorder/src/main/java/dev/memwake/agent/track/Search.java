package dev.memwake.agent.track;

import dev.memwake.internal.ledger.Gap;
import java.time.Duration;

/**
 * A walk through the program's objects, for a verdict. Listing a class's fields loads their types,
 * so it may wait for a class loader that the exiting thread holds. It therefore gets a thread of
 * its own, and a time limit.
 */
@FunctionalInterface
public interface Search {
  Duration LIMIT = Duration.ofSeconds(5);

  void run() throws Throwable;

  /** Returns false if it has not ended in time. */
  static boolean runApart(Channel channel, Search search) {
    Runnable contained =
        () -> {
          try {
            search.run();
          } catch (Throwable failure) {
            channel.contain(failure);
          }
        };
    Thread thread = new Thread(null, contained, "Memwake search", 0, false);
    thread.setDaemon(true);
    try {
      thread.start();
      thread.join(LIMIT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (OutOfMemoryError noThread) {
      channel.contain(noThread);
    }
    if (thread.isAlive()) {
      channel
          .ledger()
          .openGap(
              new Gap(
                  "search-stuck",
                  "The search for blocks that a cleaner or an event loop still holds did not end,"
                      + " so those may look leaked."));
    }
    return !thread.isAlive();
  }
}

package dev.memwake.analyzer.cli;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Turns Ctrl-C and SIGTERM into a request to stop recording. Java has no API for signals, so a
 * shutdown hook holds the exit back while the command writes its report.
 */
final class Interrupt {
  private final CountDownLatch asked = new CountDownLatch(1);
  private final Thread hook;

  Interrupt() {
    Thread command = Thread.currentThread();
    this.hook = new Thread(() -> holdExit(command), "interrupt");
  }

  /** Until then, a signal ends the analyzer at once. */
  void listen() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Returns true if it came within this time. */
  boolean await(Duration time) throws InterruptedException {
    return asked.await(time.toNanos(), TimeUnit.NANOSECONDS);
  }

  boolean hasCome() {
    return asked.getCount() == 0;
  }

  void stopListening() {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException exiting) {
      // The hook is waiting for the command, which ends in exit().
    }
  }

  /** Exits with this status, even if a signal has begun an exit with its own. */
  static void exit(int status) {
    try {
      Runtime.getRuntime().removeShutdownHook(new Thread(() -> {}));
    } catch (IllegalStateException exiting) {
      Runtime.getRuntime().halt(status);
    }
    System.exit(status);
  }

  private void holdExit(Thread command) {
    asked.countDown();
    try {
      command.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

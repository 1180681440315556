package dev.memwake.internal.jfr;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Waits for the application's shutdown hooks, which race JFR's and may still free blocks.
 *
 * <p>No API lists them. But a hook starts after the exit has begun, so a thread that was running
 * before is none, and neither is a pool's worker.
 */
final class ShutdownHooks {
  /** JFR's lock is held meanwhile, and a hook may be waiting for it. */
  static final int MOST_SECONDS = 10;

  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
  private static final Thread NEVER_ADDED = new Thread("Memwake exit probe");

  /** The classes at the bottom of a stack that show a thread to be no hook. */
  private static final List<String> NOT_HOOKS =
      List.of(
          "java.util.concurrent.ThreadPoolExecutor",
          "java.util.TimerThread",
          "java.lang.ref.",
          "jdk.internal.",
          "jdk.jfr.",
          "sun.nio.ch.");

  private volatile Set<Long> runningBeforeExit = Set.of();

  static boolean isExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(NEVER_ADDED);
      return false;
    } catch (IllegalStateException shutdownInProgress) {
      return true;
    }
  }

  /** Notes the threads that are running now, unless the exit has begun. */
  void callRoll() {
    Set<Long> ids = new HashSet<>();
    threads().forEach(thread -> ids.add(id(thread)));
    if (!isExiting()) {
      runningBeforeExit = ids;
    }
  }

  /**
   * Waits while a hook may be running and something is still at stake. Returns false if a thread
   * that is surely a hook outlasted the wait.
   */
  boolean awaitWhile(BooleanSupplier atStake) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(MOST_SECONDS);
    while (atStake.getAsBoolean()) {
      // Pause first: the exiting thread may not have started the other hooks yet.
      LockSupport.parkNanos(PAUSE);
      List<Thread> threads = threads();
      if (threads.stream().noneMatch(thread -> mayBeHook(thread) || isStartingHooks(thread))) {
        break;
      }
      if (System.nanoTime() - deadline > 0) {
        // Once main has returned, every other thread that is no daemon has ended too.
        return threads.stream().noneMatch(ShutdownHooks::exitsAfterMain)
            || threads.stream().noneMatch(thread -> !thread.isDaemon() && mayBeHook(thread));
      }
    }
    return true;
  }

  private boolean mayBeHook(Thread thread) {
    if (thread.equals(Thread.currentThread())
        || runningBeforeExit.contains(id(thread))
        || thread instanceof ForkJoinWorkerThread) {
      return false;
    }
    List<StackTraceElement> stack = Arrays.asList(thread.getStackTrace());
    if (stack.isEmpty()) {
      // Either the JVM's own, or a hook that has not run its first line yet.
      return thread.isAlive() && !thread.isDaemon() && !thread.getName().equals("DestroyJavaVM");
    }
    return !isExitingThread(thread)
        && stack.subList(Math.max(0, stack.size() - 3), stack.size()).stream()
            .noneMatch(frame -> NOT_HOOKS.stream().anyMatch(frame.getClassName()::startsWith));
  }

  private static boolean exitsAfterMain(Thread thread) {
    return thread.getName().equals("DestroyJavaVM") && isExitingThread(thread);
  }

  private static boolean isExitingThread(Thread thread) {
    return runs(thread, "java.lang.Shutdown");
  }

  private static boolean isStartingHooks(Thread thread) {
    return thread.getState() != Thread.State.WAITING
        && runs(thread, "java.lang.ApplicationShutdownHooks");
  }

  private static boolean runs(Thread thread, String className) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals(className));
  }

  private static List<Thread> threads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() * 2 + 16];
    return Arrays.asList(threads).subList(0, root.enumerate(threads));
  }

  @SuppressWarnings("deprecation") // Thread.threadId() is not in JDK 17.
  private static long id(Thread thread) {
    return thread.getId();
  }
}

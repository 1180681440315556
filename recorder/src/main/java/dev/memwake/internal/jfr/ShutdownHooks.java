package dev.memwake.internal.jfr;

import dev.memwake.internal.search.Threads;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.function.BiPredicate;

/**
 * Tells which threads may be shutdown hooks, for the library that runs without the agent.
 *
 * <p>No API lists them. But a hook starts after the exit has begun, so a thread that was running
 * before is none, and neither is a pool's worker.
 */
final class ShutdownHooks {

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

  private boolean paused;

  /** Notes the threads that are running now, unless the exit has begun. */
  void callRoll() {
    Set<Long> ids = new HashSet<>();
    Threads.all().forEach(thread -> ids.add(id(thread)));
    if (!Exit.hasBegun()) {
      runningBeforeExit = ids;
    }
  }

  /** The first count is at least one, since the exiting thread may not have started them all. */
  long countRunning() {
    long count =
        count((thread, stack) -> mayBeHook(thread, stack) || isStartingHooks(thread, stack));
    boolean first = !paused;
    paused = true;
    return first ? Math.max(1, count) : count;
  }

  /**
   * Once main has returned, every other thread that is no daemon has ended, unless it is a hook.
   */
  boolean isSureOfOne() {
    return count((thread, stack) -> thread.getName().equals("DestroyJavaVM") && isExiting(stack))
            > 0
        && count((thread, stack) -> !thread.isDaemon() && mayBeHook(thread, stack)) > 0;
  }

  private static long count(BiPredicate<Thread, List<StackTraceElement>> wanted) {
    long[] count = {0};
    Threads.forEachStack(
        (thread, stack) -> count[0] += wanted.test(thread, Arrays.asList(stack)) ? 1 : 0);
    return count[0];
  }

  private boolean mayBeHook(Thread thread, List<StackTraceElement> stack) {
    if (thread == Thread.currentThread()
        || runningBeforeExit.contains(id(thread))
        || thread instanceof ForkJoinWorkerThread) {
      return false;
    }
    if (stack.isEmpty()) {
      // Either the JVM's own, or a hook that has not run its first line yet.
      return thread.isAlive() && !thread.isDaemon() && !thread.getName().equals("DestroyJavaVM");
    }
    return !isExiting(stack)
        && stack.subList(Math.max(0, stack.size() - 3), stack.size()).stream()
            .noneMatch(frame -> NOT_HOOKS.stream().anyMatch(frame.getClassName()::startsWith));
  }

  private static boolean isExiting(List<StackTraceElement> stack) {
    return isIn(stack, "java.lang.Shutdown");
  }

  private static boolean isStartingHooks(Thread thread, List<StackTraceElement> stack) {
    return isIn(stack, "java.lang.ApplicationShutdownHooks")
        && thread.getState() != Thread.State.WAITING;
  }

  private static boolean isIn(List<StackTraceElement> stack, String className) {
    return stack.stream().anyMatch(frame -> frame.getClassName().equals(className));
  }

  @SuppressWarnings("deprecation") // Thread.threadId() is not in JDK 17.
  private static long id(Thread thread) {
    return thread.getId();
  }
}

package dev.memwake.internal.verdict;

import dev.memwake.format.Code;
import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the program's threads are doing, at about one moment. */
public final class Threads {
  private final FrameRules rules;
  private final IdentityHashMap<Thread, List<StackTraceElement>> stacks = new IdentityHashMap<>();
  private final IdentityHashMap<Stack, Integer> releasers = new IdentityHashMap<>();

  Threads(FrameRules rules) {
    this.rules = rules;
  }

  /** The platform threads. */
  public static List<Thread> all() {
    ThreadGroup root = rootGroup();
    Thread[] threads = new Thread[root.activeCount() * 2 + 16];
    return Arrays.asList(threads).subList(0, root.enumerate(threads));
  }

  public static ThreadGroup rootGroup() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return root;
  }

  /** Whether any other thread runs code that is not the JDK's, and so may release a block. */
  boolean areAtWork() {
    return count(frame -> rules.codeOf(frame) != Code.JDK) > 0;
  }

  /** Whether a thread runs code of this top-level class. */
  boolean run(String className) {
    Packages one = new Packages(List.of(className));
    return count(frame -> one.contain(frame.getClassName())) > 0;
  }

  /** The threads that are in one of the methods that once released a block. */
  int mayRelease(Stack releasedAt) {
    return releasers.computeIfAbsent(releasedAt, at -> count(frame -> isCaller(frame, at)));
  }

  /**
   * Whether the thread that allocated a block may have it in a variable now.
   *
   * @param alone whether that thread has no other such block from the same stack
   */
  boolean mayUse(Entry entry, boolean alone) {
    Thread thread = entry.thread();
    Stack allocated = entry.origin().stack();
    StackTraceElement site = allocated.frameAt(allocated.siteDepth());
    if (thread == null || site == null) {
      return false;
    }
    List<StackTraceElement> now = stackOf(thread);
    boolean inSite = now.stream().anyMatch(frame -> isSameMethod(frame, site));
    if (isExiting(now)) {
      return inSite && alone;
    }
    // A helper may have returned it. That explains one block, but not one for each call.
    return inSite || (alone && now.stream().anyMatch(frame -> isCaller(frame, allocated)));
  }

  /** Takes a thread to hold no block. */
  void ignore(Thread thread) {
    stacks.put(thread, List.of());
  }

  private int count(Predicate<StackTraceElement> wanted) {
    int count = 0;
    for (Thread thread : all()) {
      List<StackTraceElement> stack = stackOf(thread);
      count += !isExiting(stack) && stack.stream().anyMatch(wanted) ? 1 : 0;
    }
    return count;
  }

  private List<StackTraceElement> stackOf(Thread thread) {
    return stacks.computeIfAbsent(
        thread,
        each ->
            Arrays.stream(each.getStackTrace())
                .filter(frame -> !FrameRules.isMemwake(frame.getClassName()))
                .toList());
  }

  /** Where callers were not taken, any method may have been one. */
  private boolean isCaller(StackTraceElement frame, Stack earlier) {
    Code code = rules.codeOf(frame);
    return (earlier.traits().own() ? code == Code.OWN : code != Code.JDK)
        && (!earlier.wasWalked() || earlier.newest(other -> isSameMethod(other, frame)) != null);
  }

  /** Whether it has called {@code exit}, or has ended. */
  boolean isDone(@Nullable Thread thread) {
    return thread == null || stackOf(thread).isEmpty() || isExiting(stackOf(thread));
  }

  private static boolean isExiting(List<StackTraceElement> stack) {
    return stack.stream().anyMatch(frame -> frame.getClassName().equals("java.lang.Shutdown"));
  }

  public static boolean isSameMethod(StackTraceElement one, StackTraceElement other) {
    return one.getMethodName().equals(other.getMethodName())
        && one.getClassName().equals(other.getClassName());
  }
}

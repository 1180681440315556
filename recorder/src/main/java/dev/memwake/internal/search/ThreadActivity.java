package dev.memwake.internal.search;

import dev.memwake.format.Code;
import dev.memwake.internal.stack.FrameRules;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which methods the program's threads are in, at about one moment. Virtual threads count too. */
public final class ThreadActivity {
  private static final Method EXIT = new Method("java.lang.Shutdown", "exit");

  private final FrameRules rules;

  /** Threads that are in the same methods share one map, so a large pool takes no heap. */
  private final Map<Map<Method, Frames>, Map<Method, Frames>> distinct = new HashMap<>();

  private final IdentityHashMap<Thread, Map<Method, Frames>> byThread = new IdentityHashMap<>();
  private final Map<Method, Integer> threadsIn = new HashMap<>();
  private int runningAnyCode;
  private int runningOwnCode;
  private int runningTasks;

  /** A method's frames in one stack. */
  private record Frames(Code code, int count) {}

  /** A frame without its line. */
  private record Method(String className, String name) {
    Method(StackTraceElement frame) {
      this(frame.getClassName(), frame.getMethodName());
    }

    // Spelled out, since the generated methods take milliseconds to link.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Method that
          && name.equals(that.name)
          && className.equals(that.className);
    }

    @Override
    public int hashCode() {
      return 31 * className.hashCode() + name.hashCode();
    }
  }

  /**
   * Looks at every thread.
   *
   * @param asked the only threads that may later be asked about by themselves
   * @param ignored one that is known to hold no block
   */
  public ThreadActivity(FrameRules rules, Predicate<Thread> asked, @Nullable Thread ignored) {
    this.rules = rules;
    BiConsumer<Thread, StackTraceElement[]> note =
        (thread, stack) -> {
          if (thread != ignored) {
            note(thread, stack, asked.test(thread));
          }
        };
    Threads.forEachStack(note);
    Threads.forEachVirtualStack(note);
  }

  /** The threads that run the program's own code, or else any that is not the JDK's. */
  public int countRunning(boolean own) {
    return own ? runningOwnCode : runningAnyCode;
  }

  /**
   * The workers and virtual threads that run the program's own code. No field holds their tasks.
   */
  public int runningTasks() {
    return runningTasks;
  }

  /** The threads in this frame's method. */
  public int countIn(StackTraceElement frame) {
    return threadsIn.getOrDefault(new Method(frame), 0);
  }

  public boolean isIn(Thread thread, StackTraceElement frame) {
    return methodsOf(thread).containsKey(new Method(frame));
  }

  /** How many times the thread is in this frame's method. */
  public int countFrames(Thread thread, StackTraceElement frame) {
    Frames frames = methodsOf(thread).get(new Method(frame));
    return frames == null ? 0 : frames.count();
  }

  /** As for {@link #countRunning}. */
  public boolean isRunning(Thread thread, boolean own) {
    return runs(methodsOf(thread), own);
  }

  /** Whether it has called {@code exit}. No count includes such a thread. */
  public boolean isExiting(Thread thread) {
    return methodsOf(thread).containsKey(EXIT);
  }

  private Map<Method, Frames> methodsOf(Thread thread) {
    return byThread.getOrDefault(thread, Map.of());
  }

  private void note(Thread thread, StackTraceElement[] stack, boolean asked) {
    Map<Method, Frames> methods = new HashMap<>();
    boolean isWorker = Threads.isVirtual(thread);
    for (StackTraceElement frame : stack) {
      if (!FrameRules.isMemwake(frame.getClassName())) {
        methods.merge(
            new Method(frame),
            new Frames(rules.codeOf(frame), 1),
            (before, one) -> new Frames(one.code(), before.count() + 1));
      }
      isWorker |= frame.getMethodName().equals("runWorker");
    }
    if (!methods.containsKey(EXIT)) {
      methods.keySet().forEach(method -> threadsIn.merge(method, 1, Integer::sum));
      runningAnyCode += runs(methods, false) ? 1 : 0;
      runningOwnCode += runs(methods, true) ? 1 : 0;
      runningTasks += isWorker && runs(methods, true) ? 1 : 0;
    }
    if (asked) {
      byThread.put(thread, distinct.computeIfAbsent(methods, same -> same));
    }
  }

  private static boolean runs(Map<Method, Frames> methods, boolean own) {
    return methods.values().stream()
        .map(Frames::code)
        .anyMatch(code -> own ? code == Code.OWN : code != Code.JDK);
  }
}

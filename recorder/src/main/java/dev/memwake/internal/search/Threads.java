package dev.memwake.internal.search;

import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the program's threads and their stacks, and runs no override of a thread's methods. */
public final class Threads {
  /** The JVM stops once for each batch, whose stacks are all on the heap at once. */
  private static final int BATCH = 64;

  /** The JDK's own ways, where the agent's access finds them. */
  private static final class Internal {
    static final @Nullable MethodHandle DUMP =
        find("java.lang.Thread", "dumpThreads", Thread[].class);
    static final @Nullable MethodHandle ROOT = find("jdk.internal.vm.ThreadContainers", "root");
    static final @Nullable MethodHandle CHILDREN =
        find("jdk.internal.vm.ThreadContainer", "children");
    static final @Nullable MethodHandle MEMBERS =
        find("jdk.internal.vm.ThreadContainer", "threads");

    private static @Nullable MethodHandle find(String type, String name, Class<?>... parameters) {
      MethodHandles.Lookup lookup = UnsafeAccess.trustedLookup();
      try {
        return lookup == null
            ? null
            : lookup.unreflect(Class.forName(type).getDeclaredMethod(name, parameters));
      } catch (ReflectiveOperationException otherJdk) {
        return null;
      }
    }
  }

  private Threads() {}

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

  public static boolean isVirtual(Thread thread) {
    return thread.getClass().getName().equals("java.lang.VirtualThread");
  }

  public static boolean isSameMethod(StackTraceElement one, StackTraceElement other) {
    return one.getMethodName().equals(other.getMethodName())
        && one.getClassName().equals(other.getClassName());
  }

  /** Gives each platform thread with its stack, newest frame first. */
  public static void forEachStack(BiConsumer<Thread, StackTraceElement[]> action) {
    forEachStack(all(), action);
  }

  /** The same for some platform threads. */
  public static void forEachStack(
      List<Thread> threads, BiConsumer<Thread, StackTraceElement[]> action) {
    MethodHandle dump = Internal.DUMP;
    if (dump == null) {
      Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
      threads.forEach(
          thread -> action.accept(thread, stacks.getOrDefault(thread, new StackTraceElement[0])));
      return;
    }
    for (int from = 0; from < threads.size(); from += BATCH) {
      Thread[] batch =
          threads.subList(from, Math.min(threads.size(), from + BATCH)).toArray(new Thread[0]);
      @Nullable StackTraceElement[][] stacks = (StackTraceElement[][]) call(dump, batch);
      for (int index = 0; index < batch.length; index++) {
        action.accept(
            batch[index], Objects.requireNonNullElse(stacks[index], new StackTraceElement[0]));
      }
    }
  }

  /** The same for virtual threads, whose class is final. It needs the agent. */
  public static void forEachVirtualStack(BiConsumer<Thread, StackTraceElement[]> action) {
    MethodHandle root = Internal.ROOT;
    MethodHandle children = Internal.CHILDREN;
    MethodHandle members = Internal.MEMBERS;
    if (root == null || children == null || members == null) {
      return;
    }
    Deque<Object> containers = new ArrayDeque<>(List.of(call(root)));
    for (Object container = containers.poll(); container != null; container = containers.poll()) {
      ((Stream<?>) call(children, container)).forEach(containers::add);
      ((Stream<?>) call(members, container))
          .map(Thread.class::cast)
          .filter(Threads::isVirtual)
          .forEach(thread -> action.accept(thread, thread.getStackTrace()));
    }
  }

  private static Object call(MethodHandle method) {
    try {
      return method.invoke();
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  private static Object call(MethodHandle method, Object argument) {
    try {
      return method.invoke(argument);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }
}

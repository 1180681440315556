package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.search.Threads;
import org.jspecify.annotations.Nullable;

/** Platform threads, each of which holds a stack from its start to its end. */
public final class ThreadSource implements Source {
  @Override
  public String name() {
    return SourceNames.THREAD;
  }

  @Override
  public void install(SourceContext context) {
    Running threads = new Running(context);
    threads.pools.install();
    context.classes().hook("java.lang.Thread", threads::hook);
    context.recorder().link().ifPresent(link -> link.beforeVerdicts(threads::noteReasons));
  }

  private static final class Running {
    private final SourceContext context;
    private final ThreadPools pools;
    private final ObjectTable<ThreadEntry> entries = new ObjectTable<>();

    Running(SourceContext context) {
      this.context = context;
      this.pools = new ThreadPools(context);
    }

    void hook(Target type) {
      Gate tracked = Gate.when(thread -> entries.get(thread) != null);
      for (Target.Method method : type.methods()) {
        // The birth comes first, since the thread may end before its start has returned.
        if (method.name().equals("start")) {
          String start = method.signature();
          type.at(
              new Point.BeforeCall("start0"),
              start,
              Gate.ARMED,
              call -> born((Thread) call.self()));
          type.onThrow(start, call -> endIfUnstarted((Thread) call.self()));
        }
      }
      type.before("exit()", tracked, call -> end(call.self()));
    }

    private void born(Thread thread) {
      ThreadPools.Pool pool = pools.current();
      Trace at = isTheJdks(thread) ? null : CreationSites.of(context, frame -> false);
      if (at == null) {
        return;
      }
      boolean filling = pool != null && pools.isFilling(pool);
      Ownership ownership = filling ? Ownership.LIBRARY : Ownership.JVM;
      BlockType type = BlockType.object(context.source(), thread.getClass(), ownership);
      Ledger ledger = context.ledger();
      ThreadEntry entry =
          new ThreadEntry(ledger.birthOutsideTests(type, Entry.UNKNOWN_SIZE, 1, false, at), pool);
      entries.put(thread, entry);
      ledger.admit(entry);
      ledger.watch(entry, pool == null ? thread : pool.executor());
      if (pool != null && !filling) {
        pools.noteFirst(pool, entry);
      }
    }

    /** The JDK shares these among all its callers: cleaners, carriers and the common pool. */
    private static boolean isTheJdks(Thread thread) {
      ThreadGroup group = thread.getThreadGroup();
      String type = thread.getClass().getName();
      return type.startsWith("jdk.internal.misc.")
          || type.startsWith("java.nio.BufferCleaner$")
          || group == null
          || group.getParent() == null
          || thread.getName().equals("CompletableFutureDelayScheduler")
          || thread.getName().startsWith("ForkJoinPool.commonPool-");
    }

    private void endIfUnstarted(Thread thread) {
      if (!thread.isAlive()) {
        end(thread);
      }
    }

    private void end(Object thread) {
      ThreadEntry entry = entries.remove(thread);
      if (entry != null) {
        context.ledger().writeOff(entry);
      }
    }

    void noteReasons() {
      Threads.forEachStack(
          Threads.all().stream().filter(thread -> unpooled(thread) != null).toList(),
          this::noteReason);
    }

    private void noteReason(Thread thread, StackTraceElement[] stack) {
      ThreadEntry entry = unpooled(thread);
      StackTraceElement task = null;
      for (StackTraceElement frame : stack) {
        boolean glue = frame.getClassName().equals("java.lang.Thread") || frame.getLineNumber() < 0;
        task = glue || frame.getClassName().startsWith("java.lang.invoke.") ? task : frame;
      }
      if (entry != null && task != null) {
        entry.reason =
            "its own task, "
                + task.getClassName()
                + "."
                + task.getMethodName()
                + ", which has not returned";
      }
    }

    private @Nullable ThreadEntry unpooled(Thread thread) {
      ThreadEntry entry = entries.get(thread);
      return entry == null || entry.pooled ? null : entry;
    }
  }
}

package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Gate;
import dev.memwake.internal.ledger.Entry;
import org.jspecify.annotations.Nullable;

/** Learns which pool a thread is started for, and whether that pool has a bound. */
final class ThreadPools {
  /** A limit above this is a way of writing that there is none. */
  private static final int LARGEST_BOUND = 10_000;

  private static final ThreadLocal<Pool> STARTING = new ThreadLocal<>();

  private final SourceContext context;
  private final ObjectTable<Entry> firstThreads = new ObjectTable<>();

  /** A pool that is starting a thread. */
  record Pool(Object executor, boolean bounded) {}

  private interface Reader {
    Pool read(Object self) throws Throwable;
  }

  ThreadPools(SourceContext context) {
    this.context = context;
  }

  /** Classes are matched by the end of their names, for Tomcat's copy and for relocated ones. */
  void install() {
    hook(".ThreadPoolExecutor", "addWorker(", new PoolExecutors()::read);
    hook(".concurrent.ForkJoinPool", "createWorker(", pool -> new Pool(pool, true));
    hook(".thread.QueuedThreadPool", "startThread(", pool -> new Pool(pool, true));
    FieldReader parent = new FieldReader("parent");
    hook(
        ".concurrent.SingleThreadEventExecutor",
        "doStartThread(",
        loop -> {
          Object group = (Object) parent.get(loop.getClass()).invokeExact(loop);
          return new Pool(group == null ? loop : group, true);
        });
  }

  /** The pool for which the calling thread is starting another. */
  @Nullable Pool current() {
    return STARTING.get();
  }

  /** Whether the pool is only filling up to its bound: an earlier thread stands for it already. */
  boolean isFilling(Pool pool) {
    Entry first = firstThreads.get(pool.executor());
    return pool.bounded() && first != null && first.isLive();
  }

  synchronized void noteFirst(Pool pool, Entry thread) {
    firstThreads.put(pool.executor(), thread);
  }

  private void hook(String nameEnd, String method, Reader reader) {
    context
        .classes()
        .hookEach(
            name -> name.endsWith(nameEnd),
            type -> {
              if (type.declares(method)) {
                type.before(method, Gate.ARMED, call -> note(reader, call.self()));
                type.after(method, Gate.EVER_ARMED, call -> STARTING.remove());
                type.onThrow(method, call -> STARTING.remove());
              }
            });
  }

  private void note(Reader reader, Object self) throws Throwable {
    try {
      STARTING.set(reader.read(self));
    } catch (LinkageError unfamiliar) {
      STARTING.set(new Pool(self, true));
    }
  }

  /** Reads fields, since the getters take the pool's lock and may be the program's. */
  private static final class PoolExecutors {
    private final FieldReader core = new FieldReader("corePoolSize");
    private final FieldReader most = new FieldReader("maximumPoolSize");
    private final FieldReader largest = new FieldReader("largestPoolSize");

    Pool read(Object pool) throws Throwable {
      int bound = (int) most.of(pool);
      boolean belowCore = (int) largest.of(pool) < (int) core.of(pool);
      return new Pool(pool, bound <= LARGEST_BOUND || belowCore);
    }
  }
}

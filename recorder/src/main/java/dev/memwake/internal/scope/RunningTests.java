package dev.memwake.internal.scope;

import dev.memwake.internal.ledger.Attribution;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Origins;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tests that a framework is running, with or without the extension. They only give their names
 * to blocks, which are judged at exit like any others. A thread's blocks are those of the test that
 * it runs, or else of the test that runs alone.
 */
public final class RunningTests {
  @SuppressWarnings("ThreadLocalUsage") // There is one ledger, and so one of these.
  private final ThreadLocal<@Nullable Running> innermost = new ThreadLocal<>();

  private final Origins origins;

  /** The innermost test of each thread that runs one. */
  private volatile List<Running> ofThreads = List.of();

  private static final class Running implements Attribution.Test {
    private final @Nullable Running outer;
    private final Object runner;
    private final @Nullable String name;
    private final List<Origin> born = new ArrayList<>();
    private volatile boolean open = true;

    Running(@Nullable Running outer, Object runner, @Nullable String name) {
      this.outer = outer;
      this.runner = runner;
      this.name = name == null && outer != null ? outer.name : name;
    }

    @Override
    public @Nullable String name() {
      return name;
    }

    @Override
    public boolean isOpen() {
      return open;
    }

    @Override
    public boolean onlyNames() {
      return true;
    }

    @Override
    public synchronized void add(Origin origin) {
      if (open) {
        born.add(origin);
      }
    }

    synchronized List<Origin> close() {
      open = false;
      List<Origin> all = List.copyOf(born);
      born.clear();
      return all;
    }
  }

  RunningTests(Origins origins) {
    this.origins = origins;
  }

  /**
   * The calling thread begins a test, or a group of tests.
   *
   * @param runner pairs this with its {@link #end}
   * @param name null to keep that of the enclosing test
   */
  public void begin(Object runner, @Nullable String name) {
    switchTo(new Running(innermost.get(), runner, name));
  }

  /** Ends this runner's innermost test on the calling thread, and any that it left open. */
  public void end(Object runner) {
    List<Running> ending = new ArrayList<>();
    for (Running test = innermost.get(); test != null; test = test.outer) {
      ending.add(test);
      if (test.runner == runner) {
        switchTo(test.outer);
        ending.forEach(each -> each.close().forEach(origins::dropIfEmpty));
        return;
      }
    }
  }

  Attribution.@Nullable Test current() {
    List<Running> all = ofThreads;
    if (all.isEmpty()) {
      return null;
    }
    Running test = all.size() == 1 ? all.get(0) : innermost.get();
    return test == null || test.name == null ? null : test;
  }

  private synchronized void switchTo(@Nullable Running next) {
    List<Running> all = new ArrayList<>(ofThreads);
    all.remove(innermost.get());
    if (next != null) {
      all.add(next);
    }
    innermost.set(next);
    ofThreads = all;
  }
}

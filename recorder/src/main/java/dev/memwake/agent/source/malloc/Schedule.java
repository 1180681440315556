package dev.memwake.agent.source.malloc;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.Task;
import dev.memwake.internal.MallocMode;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.jfr.Exit;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.search.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Loads the profiler, calls the importer from one thread at a time, and keeps the failures of both
 * from the program.
 */
final class Schedule {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** A block's event is dated no earlier than its chunk began, so a chunk should have its own. */
  private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final SourceContext context;
  private final Supplier<MallocMode> mode;
  private final BooleanSupplier wanted;
  private final Lock lock = new ReentrantLock(true);
  private @Nullable Importer importer;

  /** The mode in which tracking last began. */
  private MallocMode begunIn = MallocMode.OFF;

  private volatile @Nullable String failure;

  /** There is one only while mallocs are tracked. */
  private volatile @Nullable Thread poller;

  private interface Step {
    void on(Importer importer) throws Throwable;
  }

  Schedule(SourceContext context, Supplier<MallocMode> mode, BooleanSupplier wanted) {
    this.context = context;
    this.mode = mode;
    this.wanted = wanted;
  }

  boolean isTracking() {
    return poller != null;
  }

  /** Starts or stops the tracking, to be as it is wanted now. */
  void update() {
    run(this::startOrStop);
    String reason = failure;
    if (reason != null && mode.get() == MallocMode.ON) {
      // It may have failed quietly, before an attach asked for it.
      context.switchOff(reason);
    }
  }

  /** The same, on a thread of its own. */
  void updateLater() {
    if (failure == null && !Exit.hasBegun()) {
      thread(this::update).start();
    }
  }

  private void startOrStop() throws Throwable {
    MallocMode now = mode.get();
    boolean track = wanted.getAsBoolean();
    if (!track || now != begunIn) {
      stop();
    }
    if (importer == null && (track || now == MallocMode.ON)) {
      importer = load();
    }
    if (track && importer != null && poller == null) {
      begunIn = now;
      importer.start(context.recorder().settings().sample(), now == MallocMode.AUTO);
      Thread thread = thread(this::poll);
      poller = thread;
      thread.start();
    }
  }

  private void stop() throws IOException {
    poller = null;
    if (importer != null) {
      importer.stop();
    }
  }

  private Importer load() throws Throwable {
    Path folder = scratchFolder();
    Profiler profiler;
    try {
      profiler = Profiler.load(UnsafeAccess.lookup(), folder);
    } finally {
      // The importer has it only while it runs.
      Files.delete(folder);
    }
    Importer loaded = new Importer(context.recorder(), profiler, folder);
    FlightRecorderLink link = context.recorder().link().orElseThrow();
    link.beforeRotation(() -> step(each -> each.importIfOlderThan(STALE_NANOS)));
    link.beforeVerdicts(() -> step(each -> each.importForVerdicts(Exit.hasBegun())));
    context.recorder().verdicts().afterEachSearch(() -> step(each -> each.importForVerdicts(true)));
    return loaded;
  }

  private static Path scratchFolder() throws Profiler.Unavailable {
    String parent = System.getProperty("java.io.tmpdir");
    try {
      Path real = Path.of(parent).toRealPath();
      // The profiler's commands give both a meaning.
      if (real.toString().contains(",") || real.toString().contains("%")) {
        throw new IOException("its name has a comma or a percent sign");
      }
      Path folder = Files.createTempDirectory(real, "memwake-");
      folder.toFile().deleteOnExit();
      return folder;
    } catch (IOException unusable) {
      throw new Profiler.Unavailable(
          "it cannot use the folder " + parent + " (" + unusable + "). Set -Djava.io.tmpdir.");
    }
  }

  private Thread thread(Runnable work) {
    Runnable unseen =
        () -> {
          // What the JDK allocates for this thread is not the program's.
          context.thread().enter();
          work.run();
        };
    // In the JVM's own group, where the program's count of its threads does not include it.
    Thread thread = new Thread(Threads.rootGroup(), unseen, "Memwake malloc", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    // The program's own handler may end the process.
    thread.setUncaughtExceptionHandler((same, noRoomToReport) -> {});
    return thread;
  }

  private void poll() {
    while (failure == null && Thread.currentThread().equals(poller)) {
      LockSupport.parkNanos(POLL_NANOS);
      Thread.interrupted();
      // The verdict at exit may take long, and this thread has no need to wait for it.
      if (lock.tryLock()) {
        try {
          step(Importer::importIfDue);
        } finally {
          lock.unlock();
        }
      }
    }
  }

  private void step(Step step) {
    run(
        () -> {
          if (importer != null) {
            step.on(importer);
          }
        });
  }

  private void run(Task task) {
    if (failure != null) {
      return;
    }
    boolean interrupted = Thread.interrupted();
    try {
      if (!lock.tryLock(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        throw new Profiler.Unavailable("an import of its blocks did not end.");
      }
      runLocked(task);
    } catch (Throwable thrown) {
      giveUp(thrown);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void runLocked(Task task) throws Throwable {
    try {
      task.run();
    } catch (Throwable thrown) {
      stop();
      throw thrown;
    } finally {
      lock.unlock();
    }
  }

  /** If nobody asked for it, the program hears nothing, and resident size decides the status. */
  private void giveUp(Throwable thrown) {
    String reason =
        thrown instanceof Profiler.Unavailable
            ? String.valueOf(thrown.getMessage())
            : "it failed with " + thrown;
    failure = reason;
    if (mode.get() == MallocMode.ON) {
      context.switchOff(reason);
    } else {
      String message = "Native memory was rising, but malloc could not be tracked: " + reason;
      context.ledger().gaps().open(new Gap("malloc-unavailable", message, false));
    }
  }
}

package dev.memwake.agent.source.malloc;

import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.Task;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.jfr.Exit;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.search.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** {@code malloc} in any native library, for as long as a recording runs. */
public final class MallocSource implements Source {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** A block's event is dated no earlier than its chunk began, so a chunk should have its own. */
  private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private @Nullable SourceContext context;
  private @Nullable Schedule schedule;
  private boolean loaded;
  private volatile boolean wanted;

  @Override
  public String name() {
    return SourceNames.MALLOC;
  }

  @Override
  public void install(SourceContext context) {
    this.context = context;
    want(context.recorder().settings().malloc());
  }

  /** Says whether the next recording is to have it. An attach chooses that anew. */
  public synchronized void want(boolean on) {
    wanted = on;
    if (on && !loaded) {
      loaded = true;
      load(Objects.requireNonNull(context));
    } else if (!on && schedule != null) {
      schedule.run(schedule::stop);
    }
  }

  public boolean isWanted() {
    return wanted;
  }

  private void load(SourceContext context) {
    FlightRecorderLink link = context.recorder().link().orElse(null);
    if (link == null) {
      return;
    }
    try {
      Path folder = scratchFolder();
      Profiler profiler;
      try {
        profiler = Profiler.load(UnsafeAccess.lookup(), folder);
      } finally {
        // The importer has it only while it runs.
        Files.delete(folder);
      }
      schedule = new Schedule(context, new Importer(context.recorder(), profiler, folder));
      schedule.follow(link);
    } catch (Throwable failure) {
      context.switchOff(reasonFor(failure));
    }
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

  private static String reasonFor(Throwable failure) {
    return failure instanceof Profiler.Unavailable
        ? String.valueOf(failure.getMessage())
        : "it failed with " + failure;
  }

  /** Calls the importer from one thread at a time, and keeps its failures from the program. */
  private final class Schedule {
    private final SourceContext context;
    private final Importer importer;
    private final Lock lock = new ReentrantLock(true);
    private volatile boolean failed;

    /** There is one only while a recording runs. */
    private volatile @Nullable Thread poller;

    Schedule(SourceContext context, Importer importer) {
      this.context = context;
      this.importer = importer;
    }

    void follow(FlightRecorderLink link) {
      link.watchRecordings(recording -> run(recording && wanted ? this::start : this::stop));
      link.beforeRotation(() -> run(() -> importer.importIfOlderThan(STALE_NANOS)));
      link.beforeVerdicts(() -> run(() -> importer.importForVerdicts(Exit.hasBegun())));
      context
          .recorder()
          .verdicts()
          .afterEachSearch(() -> run(() -> importer.importForVerdicts(true)));
    }

    private void start() throws Throwable {
      importer.start(context.recorder().settings().sample());
      if (poller == null) {
        // In the JVM's own group, where the program's count of its threads does not include it.
        Thread thread = new Thread(Threads.rootGroup(), this::poll, "Memwake malloc", 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        poller = thread;
        thread.start();
      }
    }

    private void stop() throws Throwable {
      poller = null;
      importer.stop();
    }

    private void poll() {
      // What the JDK allocates for this thread is not the program's.
      context.thread().enter();
      while (!failed && Thread.currentThread().equals(poller)) {
        LockSupport.parkNanos(POLL_NANOS);
        Thread.interrupted();
        // The verdict at exit may take long, and this thread has no need to wait for it.
        if (lock.tryLock()) {
          try {
            run(importer::importIfDue);
          } finally {
            lock.unlock();
          }
        }
      }
    }

    private void run(Task task) {
      if (failed) {
        return;
      }
      boolean interrupted = Thread.interrupted();
      try {
        if (!lock.tryLock(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
          throw new Profiler.Unavailable("an import of its blocks did not end.");
        }
        runLocked(task);
      } catch (Throwable failure) {
        failed = true;
        context.switchOff(reasonFor(failure));
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }

    private void runLocked(Task task) throws Throwable {
      try {
        task.run();
      } catch (Throwable failure) {
        importer.stop();
        throw failure;
      } finally {
        lock.unlock();
      }
    }
  }
}

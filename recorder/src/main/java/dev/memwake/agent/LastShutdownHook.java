package dev.memwake.agent;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Privileges;
import dev.memwake.internal.jfr.FlightRecorderLink;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes JFR end its recordings after the application's shutdown hooks instead of racing them, so
 * that a block freed in a hook is no leak. A hook that halts or hangs must not cost the recording.
 */
final class LastShutdownHook implements Source {
  /** The last of the JDK's own slots. The application's hooks all run in slot 1. */
  private static final int SLOT = 9;

  private static final Duration SAVE_AFTER = Duration.ofSeconds(10);

  private final FlightRecorderLink link;
  private final Privileges privileges;
  private volatile @Nullable Thread recorderHook;

  LastShutdownHook(FlightRecorderLink link, Privileges privileges) {
    this.link = link;
    this.privileges = privileges;
  }

  @Override
  public String name() {
    return "shutdown";
  }

  @Override
  public void install(Channel channel) {
    link.atStartUp(this::postponeRecorderHook);
    channel.hook(
        "java.lang.Runtime",
        type ->
            type.before(
                "halt(I)",
                call -> {
                  if (FlightRecorderLink.isExiting()) {
                    endRecordings();
                  }
                }));
  }

  private void postponeRecorderHook() {
    try {
      Thread hook = findRecorderHook();
      if (hook != null) {
        Method add =
            Class.forName("java.lang.Shutdown")
                .getDeclaredMethod("add", int.class, boolean.class, Runnable.class);
        privileges.open(add).invoke(null, SLOT, false, (Runnable) this::endRecordings);
        Runtime.getRuntime().removeShutdownHook(hook);
        recorderHook = hook;
        link.noteRunsAfterShutdownHooks();
        Runtime.getRuntime().addShutdownHook(new Thread(this::watchExit, "Memwake exit"));
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      // The slot is taken, or the exit has begun. The link then waits, as it does for the library.
    }
  }

  private @Nullable Thread findRecorderHook() throws ReflectiveOperationException {
    Class<?> owner = Class.forName("java.lang.ApplicationShutdownHooks");
    synchronized (owner) {
      Map<?, ?> hooks = (Map<?, ?>) privileges.open(owner.getDeclaredField("hooks")).get(null);
      for (Object hook : hooks.keySet()) {
        if (hook instanceof Thread thread
            && thread.getName().equals(FlightRecorderLink.EXIT_THREAD)) {
          return thread;
        }
      }
    }
    return null;
  }

  private synchronized void endRecordings() {
    Thread hook = recorderHook;
    if (hook != null && !hook.equals(Thread.currentThread())) {
      recorderHook = null;
      hook.start();
      joinThroughInterrupts(hook);
    }
  }

  /** As the JDK waits for its hooks. */
  @SuppressWarnings("ThreadJoinLoop") // It asks for Guava, and the recorder has no dependencies.
  private static void joinThroughInterrupts(Thread hook) {
    while (true) {
      try {
        hook.join();
        return;
      } catch (InterruptedException e) {
        // The process is ending, so nothing is left to cancel.
      }
    }
  }

  /** If the hooks take long, the process may be killed. A dump now is replaced if it is not. */
  private void watchExit() {
    Thread watchdog =
        new Thread(
            () -> {
              try {
                Thread.sleep(SAVE_AFTER.toMillis());
                saveUnlessEnded();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            },
            "Memwake exit watchdog");
    watchdog.setDaemon(true);
    watchdog.start();
  }

  private synchronized void saveUnlessEnded() {
    if (recorderHook != null) {
      link.saveRecordings(false);
    }
  }
}

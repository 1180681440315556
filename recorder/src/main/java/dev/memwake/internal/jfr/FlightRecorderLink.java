package dev.memwake.internal.jfr;

import dev.memwake.event.AllocateEvent;
import dev.memwake.event.BadFreeEvent;
import dev.memwake.event.CensusEvent;
import dev.memwake.event.FreeEvent;
import dev.memwake.event.GapEvent;
import dev.memwake.event.GuardViolationEvent;
import dev.memwake.event.LeakEvent;
import dev.memwake.event.OriginEvent;
import dev.memwake.event.PulseEvent;
import dev.memwake.event.ReclassifyEvent;
import dev.memwake.event.RunEvent;
import dev.memwake.event.TestEvent;
import dev.memwake.event.ZombieCallEvent;
import dev.memwake.internal.ledger.ExitVerdicts;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/**
 * Connects a ledger to Flight Recorder when that comes up. Until then it touches no event class,
 * since the first one would cost the program over 100 ms.
 */
public final class FlightRecorderLink {
  /** The thread on which JFR ends its recordings at exit. */
  public static final String EXIT_THREAD = "JFR Shutdown Hook";

  private final Ledger ledger;
  private final boolean agent;
  private final ShutdownHooks shutdownHooks = new ShutdownHooks();
  private final StackTraceIds stackTraceIds = new StackTraceIds();
  private final Set<Long> running = new HashSet<>();
  private final List<Runnable> atStartUp = new CopyOnWriteArrayList<>();
  private final List<Runnable> atRecordingEnd = new CopyOnWriteArrayList<>();
  private final List<Consumer<Boolean>> recordingWatchers = new CopyOnWriteArrayList<>();

  private volatile boolean runsAfterShutdownHooks;
  private volatile boolean outlastedByHook;

  public FlightRecorderLink(Ledger ledger, boolean agent) {
    this.ledger = ledger;
    this.agent = agent;
  }

  /** Runs a step when Flight Recorder comes up. */
  public void atStartUp(Runnable step) {
    atStartUp.add(step);
  }

  /** Runs a check before the last census of each recording or dump. */
  public void atRecordingEnd(Runnable check) {
    atRecordingEnd.add(check);
  }

  /** Tells the watcher whether any recording is running, each time that may have changed. */
  public void watchRecordings(Consumer<Boolean> watcher) {
    recordingWatchers.add(watcher);
  }

  /** Says that JFR now ends its recordings after the application's hooks, so none need wait. */
  public void noteRunsAfterShutdownHooks() {
    runsAfterShutdownHooks = true;
  }

  public StackTraceIds stackTraceIds() {
    return stackTraceIds;
  }

  public void connect() {
    FlightRecorder.addListener(
        new FlightRecorderListener() {
          @Override
          public void recorderInitialized(FlightRecorder recorder) {
            start(recorder);
          }

          @Override
          public void recordingStateChanged(Recording recording) {
            follow(recording);
          }
        });
  }

  public static boolean isExiting() {
    return ShutdownHooks.isExiting();
  }

  /**
   * Writes running recordings to their files, and returns the files.
   *
   * @param evenUnnamed whether to make up a name for a recording that has no file
   */
  public List<Path> saveRecordings(boolean evenUnnamed) {
    List<Path> files = new ArrayList<>();
    if (!FlightRecorder.isInitialized()) {
      return files;
    }
    for (Recording recording : FlightRecorder.getFlightRecorder().getRecordings()) {
      Path file = recording.getDestination();
      if (recording.getState() == RecordingState.RUNNING && (file != null || evenUnnamed)) {
        if (file == null) {
          file =
              Path.of(
                  "memwake-" + ProcessHandle.current().pid() + "-" + recording.getId() + ".jfr");
        }
        try {
          recording.dump(file);
          files.add(file);
        } catch (IOException e) {
          System.err.println("memwake: cannot write " + file + ": " + e.getMessage());
        }
      }
    }
    return files;
  }

  private void start(FlightRecorder recorder) {
    // An emergency recording can describe only the events that were registered before the crash.
    List.of(
            AllocateEvent.class,
            FreeEvent.class,
            ReclassifyEvent.class,
            OriginEvent.class,
            GuardViolationEvent.class,
            BadFreeEvent.class,
            ZombieCallEvent.class,
            LeakEvent.class,
            GapEvent.class,
            TestEvent.class,
            RunEvent.class,
            CensusEvent.class,
            PulseEvent.class)
        .forEach(FlightRecorder::register);
    EventJournal journal = new EventJournal(newRunId(), stackTraceIds);
    CensusWriter census = new CensusWriter(ledger, journal, agent);
    FlightRecorder.addPeriodicEvent(RunEvent.class, census::openChunk);
    FlightRecorder.addPeriodicEvent(CensusEvent.class, () -> closeChunk(census));
    FlightRecorder.addPeriodicEvent(PulseEvent.class, () -> pulse(journal));
    atStartUp.forEach(Runnable::run);
    ledger.writeTo(journal);
    // A recording that is running already has had its start of chunk.
    census.openChunk();
    pulse(journal);
    recorder.getRecordings().forEach(this::follow);
  }

  /** JFR may hold its own lock as it calls, so no JFR method may be called under this one. */
  private void follow(Recording recording) {
    long id = recording.getId();
    boolean isRunning;
    do {
      isRunning = recording.getState() == RecordingState.RUNNING;
      synchronized (running) {
        if (isRunning) {
          running.add(id);
        } else {
          running.remove(id);
        }
        recordingWatchers.forEach(watcher -> watcher.accept(!running.isEmpty()));
      }
    } while (isRunning != (recording.getState() == RecordingState.RUNNING));
  }

  private void pulse(EventJournal journal) {
    ledger.reportOrphans();
    if (!runsAfterShutdownHooks) {
      shutdownHooks.callRoll();
    }
    PulseEvent event = new PulseEvent();
    event.run = journal.run();
    event.liveBlocks = ledger.liveEntries();
    event.commit();
  }

  private void closeChunk(CensusWriter census) {
    stackTraceIds.chunkEnding();
    String thread = Thread.currentThread().getName();
    // Another hook may dump a recording while the rest still run, so only JFR's own is the exit.
    boolean exiting = thread.equals(EXIT_THREAD) && hooksAreDone();
    try {
      ledger.reportOrphans();
      if (exiting) {
        new ExitVerdicts(ledger).settle();
      }
      // The checks read every block, which a chunk that is merely full should not cost.
      if (!thread.equals("JFR Periodic Tasks")) {
        atRecordingEnd.forEach(Runnable::run);
      }
    } finally {
      census.closeChunk(exiting);
    }
  }

  private boolean hooksAreDone() {
    if (!runsAfterShutdownHooks
        && !outlastedByHook
        && !shutdownHooks.awaitWhile(new ExitVerdicts(ledger)::anyUnreleased)) {
      outlastedByHook = true;
      ledger.openGap(
          new Gap(
              "shutdown-hook",
              "A shutdown hook was still running after "
                  + ShutdownHooks.MOST_SECONDS
                  + " s, so the live blocks could not be judged. The agent waits for every hook."));
    }
    return !outlastedByHook;
  }

  /** Short, since every event carries it, yet unlikely to repeat in a fleet. */
  private static long newRunId() {
    return ThreadLocalRandom.current().nextLong() >>> 15;
  }
}

package dev.memwake.internal.jfr;

import dev.memwake.event.AllocateEvent;
import dev.memwake.event.BadFreeEvent;
import dev.memwake.event.CensusEvent;
import dev.memwake.event.FrameEvent;
import dev.memwake.event.FreeEvent;
import dev.memwake.event.GapEvent;
import dev.memwake.event.GuardViolationEvent;
import dev.memwake.event.HistoryEvent;
import dev.memwake.event.HotSiteEvent;
import dev.memwake.event.LeakEvent;
import dev.memwake.event.OriginEvent;
import dev.memwake.event.OutOfMemoryEvent;
import dev.memwake.event.PulseEvent;
import dev.memwake.event.ReclassifyEvent;
import dev.memwake.event.ResidentEvent;
import dev.memwake.event.RevokeEvent;
import dev.memwake.event.RunEvent;
import dev.memwake.event.TestEvent;
import dev.memwake.event.ZombieCallEvent;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.verdict.Verdicts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/**
 * Connects a ledger to Flight Recorder when that comes up. Until then it touches no event class,
 * since the first one would cost the program over 100 ms.
 */
public final class FlightRecorderLink {

  private final Ledger ledger;
  private final Verdicts verdicts;
  private final boolean agent;
  private final Exit exit;
  private final RecordingEnds ends;
  private final StackTraceIds stackTraceIds = new StackTraceIds();
  private final Set<Long> running = new HashSet<>();
  private final List<Runnable> eachSecond = new CopyOnWriteArrayList<>();
  private final List<Runnable> beforeRotation = new CopyOnWriteArrayList<>();

  private final List<Consumer<Boolean>> recordingWatchers = new CopyOnWriteArrayList<>();

  /** The one that runs periodic hooks, and also ends a chunk that is full. */
  private volatile @Nullable Thread periodicThread;

  private volatile @Nullable ResidentSampler resident;

  private volatile boolean onlyOwnRecordings;
  private volatile @Nullable Outlook outlook;
  private final DiskSpace disk;

  /** Whether a chunk is being ended to bring the file up to date. JFR's lock guards it. */
  boolean updating;

  public FlightRecorderLink(Ledger ledger, Verdicts verdicts, boolean agent) {
    this.ledger = ledger;
    this.verdicts = verdicts;
    this.exit = new Exit(ledger, verdicts);
    this.ends = new RecordingEnds(ledger, verdicts, exit);
    this.agent = agent;
    this.disk = new DiskSpace(ledger);
  }

  public Exit exit() {
    return exit;
  }

  public RecordingEnds ends() {
    return ends;
  }

  /** Runs a step on JFR's periodic thread while a recording runs. It must be quick. */
  public void eachSecond(Runnable step) {
    eachSecond.add(step);
  }

  public boolean isRecording() {
    synchronized (running) {
      return !running.isEmpty();
    }
  }

  /** Runs a step before the census of a chunk that is merely full. It must not throw. */
  public void beforeRotation(Runnable step) {
    beforeRotation.add(step);
  }

  /** Runs a step before the live blocks are judged, at the end of each recording or dump. */
  public void beforeVerdicts(Runnable step) {
    ends.beforeVerdicts.add(step);
  }

  /** Runs a check before the last census of each recording or dump. */
  public void atRecordingEnd(Runnable check) {
    ends.afterVerdicts.add(check);
  }

  /** Tells the watcher whether any recording is running, each time that may have changed. */
  public void watchRecordings(Consumer<Boolean> watcher) {
    recordingWatchers.add(watcher);
  }

  /** Call it before {@link #connect}. */
  public void sampleResidentSize(ResidentSampler sampler) {
    resident = sampler;
  }

  /** The parts of the last sample of resident size, in bytes. */
  public Map<String, Long> residentParts() {
    ResidentSampler sampler = resident;
    return sampler == null ? Map.of() : sampler.parts();
  }

  /** From now on only an {@link OwnRecording} counts as running. */
  public void ignoreOtherRecordings() {
    onlyOwnRecordings = true;
  }

  /** Says that the file of the {@link OwnRecording} is written while the program runs. */
  public void keepUpToDate(Outlook given) {
    outlook = given;
  }

  boolean isDiskLow() {
    return disk.isLow();
  }

  boolean isPeriodicThread() {
    // A chunk may fill before the first pulse.
    return Thread.currentThread() == periodicThread
        || Thread.currentThread().getName().equals("JFR Periodic Tasks");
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

  /** Writes running recordings before a halt, and returns their files. One with none gets one. */
  public List<Path> saveRecordings() {
    List<Path> files = new ArrayList<>();
    if (!FlightRecorder.isInitialized()) {
      return files;
    }
    for (Recording recording : FlightRecorder.getFlightRecorder().getRecordings()) {
      Path file = recording.getDestination();
      Outlook ofOwnFile = OwnRecording.NAME.equals(recording.getName()) ? outlook : null;
      if (recording.getState() == RecordingState.RUNNING && ofOwnFile != null) {
        files.add(ofOwnFile.abort());
      } else if (recording.getState() == RecordingState.RUNNING) {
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
            RevokeEvent.class,
            OriginEvent.class,
            GuardViolationEvent.class,
            BadFreeEvent.class,
            ZombieCallEvent.class,
            LeakEvent.class,
            OutOfMemoryEvent.class,
            FrameEvent.class,
            GapEvent.class,
            TestEvent.class,
            RunEvent.class,
            CensusEvent.class,
            HistoryEvent.class,
            HotSiteEvent.class,
            PulseEvent.class,
            ResidentEvent.class)
        .forEach(FlightRecorder::register);
    EventJournal journal = new EventJournal(newRunId(), stackTraceIds, disk);
    CensusWriter census = new CensusWriter(ledger, verdicts, journal, agent, () -> outlook);
    ends.writeTo(census);
    ledger.stacks().whenUnloaded(journal.stacks::forget);
    FlightRecorder.addPeriodicEvent(RunEvent.class, census::openChunk);
    FlightRecorder.addPeriodicEvent(CensusEvent.class, () -> closeChunk(census));
    FlightRecorder.addPeriodicEvent(HotSiteEvent.class, census::sampleHotSites);
    FlightRecorder.addPeriodicEvent(
        PulseEvent.class,
        () -> {
          periodicThread = Thread.currentThread();
          pulse(journal);
          eachSecond.forEach(Runnable::run);
        });
    ResidentSampler sampler = resident;
    if (sampler != null) {
      FlightRecorder.addPeriodicEvent(
          ResidentEvent.class,
          () -> {
            if (!ends.isJudging()) {
              sampler.sample(journal.run(), false);
            }
          });
      ends.beforeShutdown.add(() -> sampler.sample(journal.run(), true));
      beforeVerdicts(() -> sampler.sample(journal.run(), true));
    }
    ledger.writeTo(journal);
    // A recording that is running already has had its start of chunk.
    census.openChunk();
    pulse(journal);
    recorder.getRecordings().forEach(this::follow);
  }

  /** JFR may hold its own lock as it calls, so no JFR method may be called under this one. */
  private void follow(Recording recording) {
    if (onlyOwnRecordings && !OwnRecording.NAME.equals(recording.getName())) {
      return;
    }
    long id = recording.getId();
    boolean isRunning;
    do {
      isRunning = recording.getState() == RecordingState.RUNNING;
      synchronized (running) {
        if (isRunning) {
          if (running.isEmpty()) {
            ledger.origins().restartPeak();
          }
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
    exit.callRoll();
    ends.dropStale();
    journal.disk.check();
    PulseEvent event = new PulseEvent();
    event.run = journal.run();
    event.liveBlocks = ledger.liveEntries();
    event.commit();
  }

  private void closeChunk(CensusWriter census) {
    stackTraceIds.chunkEnding();
    ledger.reportOrphans();
    // The search and the checks read every block, which a chunk that is merely full should not
    // cost.
    if (updating || isPeriodicThread()) {
      beforeRotation.forEach(Runnable::run);
      census.rotateChunk(updating);
    } else {
      ends.closeChunk();
    }
  }

  /** Short, since every event carries it, yet unlikely to repeat in a fleet. */
  private static long newRunId() {
    return ThreadLocalRandom.current().nextLong() >>> 15;
  }
}

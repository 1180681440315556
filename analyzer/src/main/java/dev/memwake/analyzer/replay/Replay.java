package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.CrashLog;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.event.BlockEvent;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.EventSink;
import dev.memwake.analyzer.model.event.NativeStack;
import dev.memwake.analyzer.resident.ProcessSamples;
import dev.memwake.format.Packages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Takes the events of any number of recordings, and keeps each run's apart. */
public final class Replay implements EventSink {
  private static final Event.Jvm UNNAMED_JVM = new Event.Jvm(0, 0);

  private final Map<Long, LedgerEvents> ledgerEvents = new HashMap<>();
  private final Map<Long, LedgerReplay> ledgers = new LinkedHashMap<>();
  private final Map<ProcessSamples, MallocReplay> profiles = new LinkedHashMap<>();
  private final Map<Event.Jvm, ProcessSamples> processes = new HashMap<>();
  private final Map<String, ProcessSamples> lastProcessOfFile = new HashMap<>();
  private final Map<ProcessSamples, String> firstFiles = new LinkedHashMap<>();
  private final Set<Gap> damage = new LinkedHashSet<>();

  private final PendingMallocs mallocs = new PendingMallocs();
  private final List<Event> jvmEvents = new ArrayList<>();
  private final Map<Long, LedgerEvents> inThisChunk = new LinkedHashMap<>();
  private @Nullable LedgerEvents lastLedger;
  private long lastRun;
  private final KnownCode code;
  private final long since;

  /** The packages are the program's own, for recordings that do not say which are. */
  public Replay(Packages own) {
    this(own, 0);
  }

  /** The same, but it judges only what came after a time. */
  public Replay(Packages own, long since) {
    this.code = new KnownCode(own);
    this.since = since;
  }

  @Override
  public void accept(Event event) {
    if (event instanceof Event.OfRun ofRun) {
      ledger(ofRun.run()).add(ofRun);
    } else {
      jvmEvents.add(event);
    }
  }

  @Override
  public void block(BlockEvent event) {
    ledger(event.run).add(event);
  }

  @Override
  public void malloc(long time, long address, long size, NativeStack stack) {
    mallocs.malloc(time, address, size, stack);
  }

  @Override
  public void free(long time, long address) {
    mallocs.free(time, address);
  }

  @Override
  public void endChunk(ChunkSpan chunk) {
    ProcessSamples process = processOf(chunk);
    process.add(jvmEvents, chunk);
    process.forgetBefore(since);
    firstFiles.putIfAbsent(process, chunk.file());
    inThisChunk.forEach(
        (run, events) ->
            ledgers
                .computeIfAbsent(
                    run, id -> new LedgerReplay(id, events, process, chunk.start(), since))
                .endChunk(chunk, jvmEvents));
    // A quiet chunk still shows that the profiler was watching.
    boolean quiet =
        profiles.containsKey(process)
            && jvmEvents.stream().anyMatch(Event.MallocInterval.class::isInstance);
    if (!mallocs.pending.isEmpty() || quiet) {
      profiles
          .computeIfAbsent(
              process,
              jvm ->
                  new MallocReplay(profiles.size() + 1, jvm, Math.max(chunk.start(), since), code))
          .endChunk(mallocs, chunk, jvmEvents);
    }
    inThisChunk.clear();
    jvmEvents.clear();
    lastLedger = null;
  }

  @Override
  public void gap(Gap gap) {
    damage.add(gap);
  }

  /**
   * Gives each JVM that crashed its finding. Call it once, before {@link #finish}.
   *
   * @param named the logs that the user gave
   * @param beside finds the log of a process
   * @throws Refusal if a log is of no process in the recordings
   */
  public void explainCrashes(List<CrashLog> named, LongFunction<Optional<CrashLog>> beside) {
    List<CrashLog> unused = new ArrayList<>(named);
    Set<Long> explained = new HashSet<>();
    for (LedgerReplay ledger : ledgers.values()) {
      long pid = ledger.pid();
      Optional<CrashLog> given =
          unused.stream().filter(log -> pid == 0 || log.pid() == pid).findFirst();
      given.ifPresent(unused::remove);
      boolean crashed = given.isPresent() || ledger.ending() == Run.Ending.CRASHED;
      // Several ledgers may share a JVM.
      if (crashed && (pid == 0 || explained.add(pid))) {
        ledger.explainCrash(given.or(() -> beside.apply(pid)).orElse(null), code.own());
      }
    }
    if (!unused.isEmpty()) {
      throw new Refusal(
          "A crash log is of process "
              + unused.get(0).pid()
              + ", and no recording of Memwake's is. Name the hs_err_pid*.jfr that has its number.");
    }
  }

  /**
   * Judges what was replayed. Call it once.
   *
   * @param listBlocks whether to list single live blocks
   * @throws Refusal if there was no memory event
   */
  public Analysis finish(boolean listBlocks) {
    ledgers.values().forEach(LedgerReplay::applyVerdicts);
    List<RunReplay> runs = new ArrayList<>(ledgers.values());
    runs.addAll(profiles.values());
    if (runs.isEmpty()) {
      String cause =
          damage.isEmpty()
              ? "The recording has no memory events."
              : damage.iterator().next().message() + " No memory events can be read.";
      throw new Refusal(
          cause
              + " Record them with java -javaagent:memwake.jar=file=leaks.jfr, or with async-profiler's nativemem.");
    }
    runs.forEach(run -> firstFiles.remove(run.process));
    long last = runs.stream().mapToLong(run -> run.end).max().orElseThrow();
    runs.removeIf(run -> run.end <= since && run.end < last);
    return new AnalysisBuilder(runs, damage, firstFiles.values()).analysis(listBlocks);
  }

  private LedgerEvents ledger(long run) {
    if (lastLedger == null || run != lastRun) {
      lastLedger = ledgerEvents.computeIfAbsent(run, unused -> new LedgerEvents());
      lastRun = run;
      inThisChunk.put(run, lastLedger);
    }
    return lastLedger;
  }

  /** async-profiler names its JVM only in a file's first chunk. */
  private ProcessSamples processOf(ChunkSpan chunk) {
    for (Event event : jvmEvents) {
      if (event instanceof Event.Jvm jvm) {
        lastProcessOfFile.put(chunk.file(), processes.computeIfAbsent(jvm, ProcessSamples::new));
      }
    }
    // One file may have the recordings of several JVMs, end to end.
    return lastProcessOfFile.compute(
        chunk.file(),
        (file, last) ->
            last == null || (last.jvm() == UNNAMED_JVM && !inThisChunk.isEmpty())
                ? unnamedProcess()
                : last);
  }

  /** memwake.jfc names no JVM, so only their ledgers tie a repository's files together. */
  private ProcessSamples unnamedProcess() {
    for (long run : inThisChunk.keySet()) {
      LedgerReplay known = ledgers.get(run);
      if (known != null) {
        return known.process;
      }
    }
    return new ProcessSamples(UNNAMED_JVM);
  }
}

package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.crash.CrashEvidence;
import dev.memwake.analyzer.crash.Suspect;
import dev.memwake.analyzer.growth.Levels;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.CrashLog;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.resident.ProcessSamples;
import dev.memwake.format.Packages;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replays one of the recorder's ledgers, and holds it to each whole census. */
final class LedgerReplay extends RunReplay {

  /** A JVM takes about this long to reach a recording that is named on its command line. */
  private static final long START_UP_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final LedgerEvents events;
  private final BlockSteps steps;

  /** What came before this time is replayed, but not judged. */
  private final long since;

  /** The census of the shutdown's start, until the replay has reached that time. */
  private @Nullable Census awaitedShutdown;

  /** The census with the highest peak in the part that is judged. */
  private @Nullable Census withPeak;

  /** The highest peak from just before that part, which may have hidden one inside it. */
  private long hidingPeak;

  private boolean firstChunk = true;
  private List<Finding> ofCrash = List.of();
  private boolean crashWasCaught;

  LedgerReplay(long run, LedgerEvents events, ProcessSamples process, long start, long since) {
    super(HexFormat.of().toHexDigits(run), process, events.origins, Math.max(start, since));
    this.since = since;
    this.events = events;
    this.steps = new BlockSteps(this, events, since);
  }

  void endChunk(ChunkSpan chunk, List<Event> jvmEvents) {
    end = Math.max(end, chunk.end());
    jvmEvents.forEach(this::note);
    collections.settle();
    List<Census> censuses = events.censuses.advance();
    Census census = censuses.isEmpty() ? null : censuses.get(censuses.size() - 1);
    censuses.forEach(this::note);
    if (firstChunk && census != null && !events.coverage.fromTheStart()) {
      steps.correct(events.censuses.liveAtFirst(census), footprint.start);
    }
    firstChunk = false;
    steps.beginChunk(
        census == null || census.event().beforeShutdown() ? Long.MAX_VALUE : census.number());
    events.pending.drain(
        row -> table.prefetch(row[LedgerEvents.BLOCK]),
        row -> {
          long time = chunk.clamp(row[LedgerEvents.TIME]);
          reach(time);
          steps.apply(row, time);
        });
    reach(Long.MAX_VALUE);
    if (census != null) {
      steps.correct(events.censuses.liveNow(census), end);
      if (withPeak != null) {
        footprint.correctPeak(origins, withPeak);
      }
      steps.forgetStaleBlocks();
    }
    events.coverage.endChunk(chunk, census != null && !census.event().beforeShutdown(), jvmEvents);
    steps.endChunk();
    if (chunk.end() <= since) {
      events.faults.passOver();
    }
  }

  /** Gives the live blocks the states and holders that the last census has for them. */
  void applyVerdicts() {
    Census census = events.censuses.latest();
    if (census == null) {
      return;
    }
    if (census.event().judged()) {
      judgedAt = Math.max(footprint.start, Math.min(end, census.event().start()));
    }
    Event.Interim interim = census.event().interim();
    if (interim != null && interim.searchAge() > 0) {
      searchedAheadAt = census.event().start() - interim.searchAge();
    }
    new CensusVerdicts(origins, table).apply(census);
  }

  @Override
  Event.@Nullable Interim lastBeforeKill() {
    Census census = events.censuses.latest();
    return census != null && ending() == Run.Ending.KILLED ? census.event().interim() : null;
  }

  @Override
  @Nullable Levels wholeRun(SiteHistory.Key site) {
    Event.History past = events.histories.get(site);
    if (past == null || events.coverage.fromTheStart() || since >= footprint.start) {
      return null;
    }
    Levels levels = new Levels(past.start(), past.end(), past.floors());
    // A site that has dropped out of the recorder's list has a history that ends too soon.
    return levels.isNearItsEnd(activeUntil()) ? levels.between(since, activeUntil()) : null;
  }

  @Override
  Amount allocated() {
    Amount recorded = super.allocated();
    Census census = events.censuses.latest();
    Amount counted = census == null ? Amount.NONE : census.event().totals().allocated();
    return counted.blocks() > recorded.blocks() && recorded.sized() ? counted : recorded;
  }

  @Override
  boolean hasExactPeak() {
    boolean counted =
        footprint.hasGivenPeak()
            && footprint.peakBytes() >= hidingPeak
            && ending() != Run.Ending.CRASHED
            && ending() != Run.Ending.UNKNOWN;
    return !lostEvents() && (counted || origins.stream().noneMatch(origin -> origin.hot));
  }

  @Override
  long pid() {
    return Math.max(super.pid(), events.crashes.pid());
  }

  /** Call it once, if its JVM crashed. */
  void explainCrash(@Nullable CrashLog log, Packages named) {
    events.coverage.noteCrash();
    Stream<Suspect> live =
        table.all().stream()
            .filter(block -> block.address() != 0 && block.size() >= 0)
            .map(
                block ->
                    new Suspect(
                        block.origin().description,
                        block.address(),
                        block.size(),
                        block.birth(),
                        null));
    IntFunction<BlockOrigin> byNumber = number -> events.origin(number).description;
    ofCrash =
        events.crashes.explain(log, pid(), named, live, byNumber, recordedFindings()).stream()
            .toList();
    crashWasCaught = ofCrash.isEmpty();
  }

  private void note(Event ofTheJvm) {
    if (ofTheJvm instanceof Event.Collected collection) {
      collections.add(collection);
    } else if (ofTheJvm instanceof Event.Tenuring tenuring) {
      collections.add(tenuring);
    } else if (ofTheJvm instanceof Event.Crash crash) {
      events.crashes.add(crash);
    }
  }

  private void note(Census census) {
    if (census.hasPeak() && census.event().end() >= footprint.start) {
      if (census.event().totals().peakAt() < footprint.start) {
        hidingPeak = Math.max(hidingPeak, census.peakBytes());
      } else if (withPeak == null || census.peakBytes() > withPeak.peakBytes()) {
        withPeak = census;
      }
    }
    if (census.event().beforeShutdown()) {
      shutdownAt = Math.max(footprint.start, Math.min(end, census.event().start()));
      awaitedShutdown = census;
    }
  }

  /**
   * Catches up with a time. The sites' histories are taken just before the shutdown's first event.
   */
  private void reach(long time) {
    if (awaitedShutdown != null && time > shutdownAt) {
      steps.applySamples(shutdownAt, end);
      beforeShutdown = SiteHistories.beforeShutdown(this, awaitedShutdown);
      awaitedShutdown = null;
    }
    steps.applySamples(time, end);
  }

  @Override
  Run.Tracker tracker() {
    return events.coverage.agent() ? Run.Tracker.AGENT : Run.Tracker.LIBRARY;
  }

  @Override
  Run.Ending ending() {
    return events.coverage.ending(events.censuses);
  }

  @Override
  List<Gap> gaps() {
    return events.coverage.gaps(events.censuses);
  }

  @Override
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (ending() == Run.Ending.RUNNING) {
      notes.add("The process had not exited, so only blocks that were lost were judged as leaks.");
    } else if (ending() == Run.Ending.KILLED) {
      notes.add(
          "With no exit, only blocks that were proven lost are leaks, and guards were not checked.");
    } else if (!exited()) {
      notes.add(
          (ending() == Run.Ending.CRASHED ? "The JVM crashed" : "The recording stops short")
              + ", so its live blocks were not judged as leaks, nor their guards checked.");
    }
    ofCrash.forEach(crash -> CrashEvidence.whyNoLine(crash).ifPresent(notes::add));
    if (crashWasCaught) {
      notes.add("It crashed at the very access that is reported above.");
    }
    boolean late =
        since < footprint.start
            && process.jvm().start() > 0
            && footprint.start - process.jvm().start() > START_UP_NANOS;
    if (late && events.coverage.agent() && events.coverage.fromTheStart()) {
      notes.add("The recording began after the JVM, and the agent knows no block from before it.");
    }
    return notes;
  }

  @Override
  List<Finding> recordedFindings() {
    return Stream.concat(
            events.faults.findings(events.censuses.latest()).stream(), ofCrash.stream())
        .toList();
  }

  @Override
  boolean lostEvents() {
    return events.coverage.lostEvents();
  }

  @Override
  double noise(SiteTrend trend) {
    return 0;
  }
}

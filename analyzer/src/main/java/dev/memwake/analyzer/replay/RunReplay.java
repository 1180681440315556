package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.growth.Levels;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.resident.ProcessSamples;
import dev.memwake.format.SourceNames;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The blocks of one ledger, or of one JVM under async-profiler. Runs never share a block. */
abstract sealed class RunReplay permits LedgerReplay, MallocReplay {
  final String id;
  final ProcessSamples process;
  final Footprint footprint;
  final List<Origin> origins;
  final BlockTable table;
  final GcHistory collections = new GcHistory();
  long end;

  /** When the recorder searched the heap for the last time, if it did. */
  long judgedAt = GcHistory.NEVER;

  /** When it found the holders that a census repeats, if that census had no search of its own. */
  long searchedAheadAt = GcHistory.NEVER;

  /** When an orderly exit began, if a census marks that. */
  long shutdownAt = GcHistory.NEVER;

  /** The sites as they were then. */
  List<SiteHistory> beforeShutdown = List.of();

  RunReplay(String id, ProcessSamples process, List<Origin> origins, long start) {
    this.id = id;
    this.process = process;
    this.origins = origins;
    table = new BlockTable(origins);
    footprint = new Footprint(start);
    end = start;
  }

  abstract Run.Tracker tracker();

  abstract Run.Ending ending();

  abstract List<Gap> gaps();

  abstract List<String> notes();

  /** What the recorder found, not yet grouped. */
  abstract List<Finding> recordedFindings();

  /** Whether block events are known to be missing from inside the recording. */
  abstract boolean lostEvents();

  /** How far a site may move for reasons that are no bug of the program's. */
  abstract double noise(SiteTrend trend);

  Amount allocated() {
    return Amount.sum(origins, Origin::allocatedAmount);
  }

  boolean hasExactPeak() {
    return !lostEvents();
  }

  /** Null unless the run was killed. */
  Event.@Nullable Interim lastBeforeKill() {
    return null;
  }

  /** A site's levels since before the recording's first chunk, if the recorder kept them. */
  @Nullable Levels wholeRun(SiteHistory.Key site) {
    return null;
  }

  /** Zero if the recording does not say. */
  long pid() {
    return process.jvm().pid();
  }

  final long duration() {
    return end - footprint.start;
  }

  /** When the program's own work ended: its shutdown and the recorder's verdict do not count. */
  final long activeUntil() {
    if (shutdownAt != GcHistory.NEVER) {
      return shutdownAt;
    }
    // A dump, too, has no malloc from after its verdict began.
    boolean endsWithVerdict = exited() || ending() == Run.Ending.RUNNING;
    return endsWithVerdict && judgedAt != GcHistory.NEVER ? judgedAt : end;
  }

  /** Whether it is too late to ask the process for anything. */
  final boolean hasDied() {
    return ending() == Run.Ending.KILLED || ending() == Run.Ending.CRASHED;
  }

  final boolean exited() {
    return ending() == Run.Ending.EXITED;
  }

  /**
   * The history of each site, once the replay is over. A site that was live as the shutdown began
   * has that history too, since a shutdown hook may drop or free what had piled up. Of the two, the
   * one with a search's verdicts comes first.
   */
  final List<SiteHistory> histories() {
    Set<SiteHistory.Key> collected =
        footprint.trends().stream()
            .filter(SiteTrend::collected)
            .map(trend -> trend.key)
            .collect(Collectors.toSet());
    Map<Boolean, List<SiteHistory>> bySearched =
        beforeShutdown.stream()
            // Only a later search may have shown that a cleaner frees a site's raw memory.
            .filter(site -> site.survival() != null || !collected.contains(site.key()))
            .collect(Collectors.partitioningBy(SiteHistory::wasSearched));
    return Stream.of(
            bySearched.getOrDefault(true, List.of()),
            SiteHistories.atTheEnd(this),
            bySearched.getOrDefault(false, List.of()))
        .flatMap(List::stream)
        .toList();
  }

  /**
   * The most by which Memwake may have swollen a pool. It holds back Netty's buffers in up to a
   * quarter of the quarantine, and size classes and chunks may double that.
   */
  final long heldInPools() {
    return footprint.bySource().containsKey(SourceNames.NETTY) ? process.quarantine() / 2 : 0;
  }
}

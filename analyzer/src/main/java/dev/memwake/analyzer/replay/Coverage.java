package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out from a ledger's own counts how much of its life the recording holds. */
final class Coverage {
  private final Set<Gap> reported = new LinkedHashSet<>();
  private Event.@Nullable RunMark first;
  private long lowestCount = Long.MAX_VALUE;
  private long highestCount;
  private long blockEventsSeen;
  private long lastChunkStart = Long.MIN_VALUE;
  private boolean lastChunkWhole;
  private boolean lastChunkClosed;
  private boolean lossSinceCensus;
  private boolean crashed;

  void countBlockEvent() {
    blockEventsSeen++;
  }

  void add(Gap gap) {
    reported.add(gap);
  }

  void add(Event.RunMark mark) {
    if (first == null || mark.census() < first.census()) {
      first = mark;
    }
    count(mark.blockEvents());
  }

  void add(Event.CensusEnd end) {
    count(end.blockEvents());
  }

  /** Takes a chunk, whether a whole census closed it, and what its JVM said. */
  void endChunk(ChunkSpan chunk, boolean closed, List<Event> jvmEvents) {
    crashed |= jvmEvents.stream().anyMatch(Event.Crash.class::isInstance);
    if (chunk.start() >= lastChunkStart) {
      lastChunkStart = chunk.start();
      lastChunkWhole = chunk.whole();
      lastChunkClosed = closed;
      lossSinceCensus |= jvmEvents.stream().anyMatch(Event.DataLoss.class::isInstance);
      lossSinceCensus &= !closed;
    }
  }

  /** For a crash that only its log shows. */
  void noteCrash() {
    crashed = true;
  }

  boolean agent() {
    return first != null && first.agent();
  }

  /** Whether the recording has the ledger's first block. */
  boolean fromTheStart() {
    return first != null
        && first.blockEvents() == 0
        && (first.agent() || first.blocksBefore() == 0);
  }

  /** Each chunk opens with a Run event, so a recording without one has lost events. */
  boolean lostEvents() {
    return first == null || lost() > 0;
  }

  private long lost() {
    return highestCount < lowestCount
        ? 0
        : Math.max(0, highestCount - lowestCount - blockEventsSeen);
  }

  Run.Ending ending(Censuses censuses) {
    Census census = censuses.latest();
    if (census != null && census.event().exiting()) {
      return Run.Ending.EXITED;
    }
    if (crashed) {
      return Run.Ending.CRASHED;
    }
    if (!lastChunkClosed) {
      return Run.Ending.UNKNOWN;
    }
    return census != null && census.event().interim() != null
        ? Run.Ending.KILLED
        : Run.Ending.RUNNING;
  }

  List<Gap> gaps(Censuses censuses) {
    List<Gap> gaps = new ArrayList<>(reported);
    start(censuses.latest() != null).ifPresent(gaps::add);
    end(censuses).ifPresent(gaps::add);
    if (lost() > 0) {
      gaps.add(
          Gap.harmless(
              "events-lost",
              String.format(
                  Locale.ROOT,
                  "At least %,d block events are missing: JFR dropped them, or chunks were left"
                      + " out. Findings and live totals come from the census and do not need them;"
                      + " the peak, the timeline, ages and single blocks do.",
                  lost())));
    }
    return gaps;
  }

  private Optional<Gap> start(boolean hasCensus) {
    if (fromTheStart()) {
      return Optional.empty();
    }
    boolean rolledOver = first == null || first.census() > 0;
    if (rolledOver && !hasCensus) {
      return Optional.of(
          Gap.hiding(
              "no-census",
              "The recording has neither the start of the run nor a whole census, so earlier"
                  + " blocks and findings are unknown. Give the chunks before this one as well."));
    }
    String cause =
        rolledOver
            ? "The start of the run is not in the recording: an earlier one has it, or it gave way to newer data (maxsize, which is 250 MB unless set, maxage, or disk=false)."
            : "The recording began after the first blocks were allocated.";
    String effect =
        hasCensus
            ? " Findings and live totals come from the census and cover the whole run; the peak,"
                + " the timeline, ages and single blocks cover only what is here."
            : " Only later blocks are known.";
    return Optional.of(Gap.harmless(rolledOver ? "rolled-over" : "late-start", cause + effect));
  }

  private Optional<Gap> end(Censuses censuses) {
    Run.Ending ending = ending(censuses);
    if (censuses.endsBroken() || (ending == Run.Ending.UNKNOWN && lastChunkWhole)) {
      return Optional.of(
          Gap.hiding(
              "census-incomplete",
              "The recorder's last census is missing or has lost rows, so findings may be"
                  + " missing. Record again with all Memwake events on, and with larger buffers"
                  + " (-XX:FlightRecorderOptions:memorysize=100m)."));
    }
    if (lossSinceCensus) {
      return Optional.of(
          Gap.hiding(
              "events-lost-at-end",
              "JFR dropped events after the last census. Findings may be missing, and blocks"
                  + " shown as live may have been freed."));
    }
    return Optional.empty();
  }

  private void count(long blockEvents) {
    lowestCount = Math.min(lowestCount, blockEvents);
    highestCount = Math.max(highestCount, blockEvents);
  }
}

package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Run;
import dev.memwake.format.HeldBy;
import dev.memwake.format.SourceNames;
import java.util.List;

/** The blocks of one ledger, or of one JVM under async-profiler. Runs never share a block. */
abstract sealed class RunReplay permits LedgerReplay, MallocReplay {
  final String id;
  final ProcessLog process;
  final Footprint footprint;
  final List<Origin> origins;
  final BlockTable table;
  final CollectionLog collections = new CollectionLog();
  long end;

  /** When the recorder searched the heap for the last time, if it did. */
  long judgedAt = CollectionLog.NEVER;

  RunReplay(String id, ProcessLog process, List<Origin> origins, long start) {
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
  abstract double noise(Trend trend);

  /** Zero if the recording does not say. */
  long pid() {
    return process.jvm.pid();
  }

  final long duration() {
    return end - footprint.start;
  }

  /** The recorder's work at exit is none of the program's time. */
  final long activeUntil() {
    // A dump, too, has no malloc from after its verdict began.
    boolean endsWithVerdict = exited() || ending() == Run.Ending.RUNNING;
    return endsWithVerdict && judgedAt != CollectionLog.NEVER ? judgedAt : end;
  }

  final boolean exited() {
    return ending() == Run.Ending.EXITED;
  }

  /** Records that a block which the GC frees was reachable from its birth until then. */
  final void coverSeenAlive(BlockTable.Entry block, long until) {
    Trend trend = block.origin().trend;
    // A class loader outlives collections as garbage or in a soft cache, so only a path proves it.
    HeldBy holder = block.origin().heldBy;
    boolean unproven =
        block.origin().description.source().equals(SourceNames.CLASS_LOADER)
            && (holder == null || !holder.isProven());
    if (trend != null && until != CollectionLog.NEVER && !unproven) {
      trend.seenAlive().cover(block.birth(), until, trend.measure(block.weight(), block.bytes()));
    }
  }
}

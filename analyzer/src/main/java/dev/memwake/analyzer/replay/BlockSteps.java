package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.memwake.analyzer.model.event.BlockEvent;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies a ledger's block events and samples, in the order of time, to its table and its level.
 */
final class BlockSteps {
  static final List<BlockEvent.Type> TYPES = List.of(BlockEvent.Type.values());

  /** Blocks whose Free was lost may pile up to this many, plus twice the origin's true count. */
  private static final int STALE_BLOCKS = 1024;

  private final LedgerEvents events;
  private final List<Origin> origins;
  private final BlockTable table;
  private final Footprint footprint;
  private final GcHistory collections;
  private final long since;

  /**
   * Blocks whose later event came first, which ties and clocks allow: the origin that a Reclassify
   * named, or null after a Free. Most were born before the recording, so they last two chunks.
   */
  private LongObjectHashMap<@Nullable Origin> ahead = new LongObjectHashMap<>();

  private LongObjectHashMap<@Nullable Origin> aheadBefore = new LongObjectHashMap<>();

  /** Whether the level includes the blocks from before the recording. */
  private boolean levelKnown;

  /**
   * A hot origin's events from after the census of a chunk, which wait in case there is another.
   */
  private List<long[]> postponed = new ArrayList<>();

  private long census;

  BlockSteps(RunReplay run, LedgerEvents events, long since) {
    this.events = events;
    this.origins = run.origins;
    this.table = run.table;
    this.footprint = run.footprint;
    this.collections = run.collections;
    this.since = since;
  }

  /**
   * Moves the level to what a census has, after which events move it whether or not they pair up.
   */
  void correct(Map<Origin, Tally> truth, long time) {
    footprint.correct(origins, truth, time);
    levelKnown = true;
  }

  /** Takes the number of the census that closes the chunk, or the greatest long if none does. */
  void beginChunk(long closingCensus) {
    census = closingCensus;
    List<long[]> waiting = postponed;
    postponed = new ArrayList<>();
    waiting.forEach(row -> apply(row, row[LedgerEvents.TIME]));
  }

  void endChunk() {
    aheadBefore = ahead;
    ahead = new LongObjectHashMap<>();
  }

  void applySamples(long until, long end) {
    while (!events.samples.isEmpty() && events.samples.element().time() <= until) {
      Event.HotSite sample = events.samples.remove();
      Origin origin = events.origin(sample.origin());
      footprint.move(
          origin,
          Math.min(sample.time(), end),
          sample.live().blocks() - origin.live.blocks,
          sample.live().knownBytes() - origin.live.bytes);
    }
  }

  void apply(long[] row, long time) {
    long block = row[LedgerEvents.BLOCK];
    Origin origin = origins.get((int) row[LedgerEvents.ORIGIN]);
    if (origin.hot && row[LedgerEvents.CENSUS] > census) {
      long[] copy = row.clone();
      copy[LedgerEvents.TIME] = time;
      postponed.add(copy);
      return;
    }
    float weight = Float.intBitsToFloat((int) row[LedgerEvents.WEIGHT_BITS]);
    long size = row[LedgerEvents.SIZE];
    long extra = row[LedgerEvents.EXTRA];
    double bytes = Math.max(0, size) * (double) weight;
    boolean counted = (row[LedgerEvents.TYPE] & 1) != 0;
    BlockEvent.Type type = TYPES.get((int) (row[LedgerEvents.TYPE] >> 1));
    // Where the level started from nothing, it is exactly the blocks in the table.
    boolean byEvents = levelKnown && !counted;
    if (type == BlockEvent.Type.ALLOCATE) {
      born(new BlockTable.Entry(block, time, extra, size, weight, origin), time);
      if (byEvents) {
        step(origin, time, weight, bytes);
      }
      return;
    }
    if (byEvents) {
      Origin from = type == BlockEvent.Type.FREE ? origin : origins.get((int) extra);
      step(from, time, -weight, -bytes);
    }
    if (type == BlockEvent.Type.FREE) {
      freed(block, origin, time, weight, bytes);
    } else {
      reclassified(block, origin, time);
      if (byEvents) {
        step(origin, time, weight, bytes);
      }
    }
  }

  /** A hot origin's events only list its survivors, which its samples count already. */
  private void step(Origin origin, long time, double blocks, double bytes) {
    if (!origin.hot) {
      footprint.move(origin, time, blocks, bytes);
    }
  }

  private void born(BlockTable.Entry entry, long time) {
    var later = ahead.containsKey(entry.id()) ? ahead : aheadBefore;
    Origin origin = later.getOrDefault(entry.id(), entry.origin());
    if (origin != null) {
      list(entry.movedTo(origin), time);
    }
  }

  private void freed(long block, Origin origin, long time, float weight, double bytes) {
    BlockTable.Entry entry = unlist(block, time);
    if (origin.trend != null && time >= since) {
      origin.trend.noteFree(entry == null ? Long.MAX_VALUE : time - entry.birth(), weight, bytes);
    }
    if (entry == null) {
      ahead.put(block, null);
    } else if (origin.collected && entry.origin().state != State.GARBAGE) {
      ownerDied(entry, time);
    }
  }

  private void ownerDied(BlockTable.Entry entry, long noticed) {
    SiteTrend trend = entry.origin().trend;
    long seen = collections.lastSurvivedBeforeDeath(entry.birth(), noticed);
    if (trend != null && seen != GcHistory.NEVER && !entry.origin().outlivesCollections()) {
      trend
          .deadSeenAlive()
          .cover(entry.birth(), seen, trend.measure(entry.weight(), entry.bytes()));
    }
  }

  private void reclassified(long block, Origin origin, long time) {
    BlockTable.Entry entry = unlist(block, time);
    if (entry != null) {
      list(entry.movedTo(origin), time);
      if (origin.state == State.GARBAGE) {
        ownerDied(entry, time);
      }
    } else if (!ahead.containsKey(block) && !aheadBefore.containsKey(block)) {
      ahead.put(block, origin);
    }
  }

  private void list(BlockTable.Entry entry, long time) {
    if (table.put(entry) == null && !levelKnown) {
      step(entry.origin(), time, entry.weight(), entry.bytes());
    }
  }

  private BlockTable.@Nullable Entry unlist(long block, long time) {
    BlockTable.Entry entry = table.remove(block);
    if (entry != null && !levelKnown) {
      step(entry.origin(), time, -entry.weight(), -entry.bytes());
    }
    return entry;
  }

  void forgetStaleBlocks() {
    Set<Origin> stale =
        origins.stream()
            .filter(origin -> origin.listed > 2 * origin.live.blocks + STALE_BLOCKS)
            .collect(Collectors.toSet());
    if (!stale.isEmpty()) {
      table.removeIf(entry -> stale.contains(entry.origin()));
    }
  }
}

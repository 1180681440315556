package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.memwake.analyzer.crash.CrashEvidence;
import dev.memwake.analyzer.crash.Suspect;
import dev.memwake.analyzer.growth.Levels;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.CrashLog;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.event.BlockEvent;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.resident.ProcessSamples;
import dev.memwake.format.BlockIds;
import dev.memwake.format.Packages;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replays one of the recorder's ledgers, and holds it to each whole census. */
final class LedgerReplay extends RunReplay {
  static final List<BlockEvent.Type> TYPES = List.of(BlockEvent.Type.values());

  /** A JVM takes about this long to reach a recording that is named on its command line. */
  private static final long START_UP_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Blocks whose Free was lost may pile up to this many, plus twice the origin's true count. */
  private static final int STALE_BLOCKS = 1024;

  private final LedgerEvents events;

  /** What came before this time is replayed, but not judged. */
  private final long since;

  /**
   * Blocks whose later event came first, which ties and clocks allow: the origin that a Reclassify
   * named, or null after a Free. Most were born before the recording, so they last two chunks.
   */
  private LongObjectHashMap<@Nullable Origin> ahead = new LongObjectHashMap<>();

  private LongObjectHashMap<@Nullable Origin> aheadBefore = new LongObjectHashMap<>();

  /** Whether the level includes the blocks from before the recording. */
  private boolean levelKnown;

  /** The census of the shutdown's start, until the replay has reached that time. */
  private @Nullable Census awaitedShutdown;

  private boolean firstChunk = true;
  private List<Finding> ofCrash = List.of();
  private boolean crashWasCaught;

  LedgerReplay(long run, LedgerEvents events, ProcessSamples process, long start, long since) {
    super(HexFormat.of().toHexDigits(run), process, events.origins, Math.max(start, since));
    this.since = since;
    this.events = events;
  }

  void endChunk(ChunkSpan chunk, List<Event> jvmEvents) {
    end = Math.max(end, chunk.end());
    for (Event event : jvmEvents) {
      if (event instanceof Event.Collected collection) {
        collections.add(collection);
      } else if (event instanceof Event.Tenuring tenuring) {
        collections.add(tenuring);
      } else if (event instanceof Event.Crash crash) {
        events.crashes.add(crash);
      }
    }
    collections.settle();
    List<Census> censuses = events.censuses.advance();
    Census census = censuses.isEmpty() ? null : censuses.get(censuses.size() - 1);
    for (Census each : censuses) {
      if (each.event().beforeShutdown()) {
        shutdownAt = Math.max(footprint.start, Math.min(end, each.event().start()));
        awaitedShutdown = each;
      }
    }
    if (firstChunk && census != null && !events.coverage.fromTheStart()) {
      footprint.correct(origins, events.censuses.liveAtFirst(census), footprint.start);
      levelKnown = true;
    }
    firstChunk = false;
    events.pending.drain(
        row -> table.prefetch(row[LedgerEvents.BLOCK]),
        row -> apply(row, chunk.clamp(row[LedgerEvents.TIME])));
    reach(Long.MAX_VALUE);
    if (census != null) {
      footprint.correct(origins, events.censuses.liveNow(census), end);

      levelKnown = true;
      forgetStaleBlocks();
    }
    events.coverage.endChunk(chunk, census != null && !census.event().beforeShutdown(), jvmEvents);
    aheadBefore = ahead;
    ahead = new LongObjectHashMap<>();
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
    setApartBlocksBornAfter(census);
    census.rows().forEach(this::applyVerdicts);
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

  private void applyVerdicts(Origin origin, List<Event.LiveRow> rows) {
    for (Event.LiveRow row : rows) {
      String ids = row.blockIds();
      if (ids != null) {
        Origin part = sibling(origin);
        part.judgeAs(row);
        origin.transfer(part, (double) row.amount().blocks(), (double) row.amount().knownBytes());
        BlockIds.read(
            ids, (long) Math.ceil(origin.listed + part.live.blocks), id -> move(id, origin, part));
      }
    }
    rows.stream().filter(row -> row.blockIds() == null).forEach(origin::judgeAs);
  }

  /** A census says nothing of the blocks that were born after it. */
  private void setApartBlocksBornAfter(Census census) {
    List<BlockTable.Entry> later = new ArrayList<>();
    table.forEach(
        block -> {
          if (block.birth() > census.event().end() && census.rows().containsKey(block.origin())) {
            later.add(block);
          }
        });
    Map<Origin, Origin> unjudged = new HashMap<>();
    for (BlockTable.Entry block : later) {
      Origin sibling = unjudged.computeIfAbsent(block.origin(), this::sibling);
      block.origin().transfer(sibling, block.weight(), block.bytes());
      table.put(block.movedTo(sibling));
    }
  }

  private Origin sibling(Origin origin) {
    Origin sibling = origin.sibling(origins.size());
    origins.add(sibling);
    return sibling;
  }

  private void move(long block, Origin from, Origin to) {
    BlockTable.Entry entry = table.remove(block);
    if (entry != null) {
      table.put(entry.origin() == from ? entry.movedTo(to) : entry);
    }
  }

  /** Takes the sites' histories just before the first event of the shutdown. */
  private void reach(long time) {
    if (awaitedShutdown != null && time > shutdownAt) {
      beforeShutdown = SiteHistories.beforeShutdown(this, awaitedShutdown);
      awaitedShutdown = null;
    }
  }

  private void apply(long[] row, long time) {
    reach(time);
    long block = row[LedgerEvents.BLOCK];
    Origin origin = origins.get((int) row[LedgerEvents.ORIGIN]);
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
        footprint.move(origin, time, weight, bytes);
      }
      return;
    }
    if (byEvents) {
      Origin from = type == BlockEvent.Type.FREE ? origin : origins.get((int) extra);
      footprint.move(from, time, -weight, -bytes);
    }
    if (type == BlockEvent.Type.FREE) {
      freed(block, origin, time, weight, bytes);
    } else {
      reclassified(block, origin, time);
      if (byEvents) {
        footprint.move(origin, time, weight, bytes);
      }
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
      footprint.move(entry.origin(), time, entry.weight(), entry.bytes());
    }
  }

  private BlockTable.@Nullable Entry unlist(long block, long time) {
    BlockTable.Entry entry = table.remove(block);
    if (entry != null && !levelKnown) {
      footprint.move(entry.origin(), time, -entry.weight(), -entry.bytes());
    }
    return entry;
  }

  private void forgetStaleBlocks() {
    Set<Origin> stale =
        origins.stream()
            .filter(origin -> origin.listed > 2 * origin.live.blocks + STALE_BLOCKS)
            .collect(Collectors.toSet());
    if (!stale.isEmpty()) {
      table.removeIf(entry -> stale.contains(entry.origin()));
    }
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

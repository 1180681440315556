package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.LongObjectHashMap;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.growth.SiteHistory.Blocks;
import dev.memwake.analyzer.growth.SiteHistory.Survival;
import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.BlockIds;
import dev.memwake.format.SourceNames;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** Takes the history of each of a run's sites, as things stand at one point of the replay. */
final class SiteHistories {
  /** A collection must come at least this far into the recording to speak for the whole of it. */
  private static final double LATE = 0.75;

  private static final long LONGEST_EXIT_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final RunReplay run;
  private final long now;
  private final long until;
  private final long searchedAt;
  private final boolean exited;
  private final Map<Origin, List<Blocks>> live = new HashMap<>();

  // A block's verdict is that of the row that names it, or else that of the rest of its origin.
  private final LongObjectHashMap<Blocks> byBlockId = new LongObjectHashMap<>();
  private final Map<Origin, Blocks> unnamed = new HashMap<>();

  private SiteHistories(RunReplay run, long now, long searchedAt, boolean exited) {
    this.run = run;
    this.now = now;
    this.until = run.activeUntil();
    this.searchedAt = searchedAt;
    this.exited = exited;
  }

  /** With the verdicts that the origins have, once every event has been replayed. */
  static List<SiteHistory> atTheEnd(RunReplay run) {
    var histories = new SiteHistories(run, run.end, run.judgedAt, run.exited());
    for (Origin origin : run.origins) {
      Amount amount = origin.liveAmount();
      if (origin.description.isFreedInBatches()) {
        amount =
            Collections.min(List.of(amount, run.footprint.atPeak(origin)), Amount.LARGEST_FIRST);
      }
      if (amount.blocks() > 0) {
        histories.live.put(origin, List.of(origin.blocks(amount)));
      }
    }
    return histories.all();
  }

  /** With the rows of this census, once the events up to its start have been replayed. */
  static List<SiteHistory> beforeShutdown(RunReplay run, Census census) {
    var histories = new SiteHistories(run, run.shutdownAt, run.shutdownAt, false);
    census.rows().forEach(histories::addRows);
    return histories.all();
  }

  private void addRows(Origin origin, List<Event.LiveRow> rows) {
    List<Blocks> all = new ArrayList<>();
    for (Event.LiveRow row : rows) {
      State state = row.origin().state();
      var blocks =
          new Blocks(
              origin.description,
              state,
              row.heldBy(),
              row.handled(),
              row.likelySite(),
              row.amount(),
              state != origin.state);
      all.add(blocks);
      if (row.blockIds() == null) {
        unnamed.put(origin, blocks);
      } else {
        BlockIds.read(
            row.blockIds(), (long) Math.ceil(origin.listed), id -> byBlockId.put(id, blocks));
      }
    }
    live.put(origin, all);
  }

  private List<SiteHistory> all() {
    Map<SiteTrend, List<BlockTable.Entry>> blocks = new HashMap<>();
    run.table.forEach(
        block -> {
          if (block.origin().trend != null) {
            blocks.computeIfAbsent(block.origin().trend, unused -> new ArrayList<>()).add(block);
          }
        });
    Map<SiteHistory.Key, List<Blocks>> liveBySite = liveBySite();
    return run.footprint.trends().stream()
        .filter(trend -> liveBySite.containsKey(trend.key))
        .flatMap(
            trend ->
                TimeScales.of(
                    history(
                        trend,
                        liveBySite.getOrDefault(trend.key, List.of()),
                        blocks.getOrDefault(trend, List.of())),
                    run.wholeRun(trend.key),
                    trend.floor.tailsUpTo(until),
                    searchedAt == GcHistory.NEVER ? run.searchedAheadAt : searchedAt)
                    .stream())
        .toList();
  }

  private Map<SiteHistory.Key, List<Blocks>> liveBySite() {
    Map<SiteHistory.Key, List<Blocks>> bySite = new HashMap<>();
    for (SiteTrend trend : run.footprint.trends()) {
      for (Origin origin : trend.origins) {
        for (Blocks blocks : live.getOrDefault(origin, List.of())) {
          String likely = blocks.likelySite();
          SiteHistory.Key site = likely == null ? trend.key : trend.key.at(likely);
          bySite.computeIfAbsent(site, unused -> new ArrayList<>()).add(blocks);
        }
      }
    }
    return bySite;
  }

  private SiteHistory history(SiteTrend trend, List<Blocks> rows, List<BlockTable.Entry> blocks) {
    return new SiteHistory(
        trend.key,
        trend.floor.upTo(until),
        noise(trend, blocks),
        rows,
        Ages.of(blocks.stream().mapToLong(block -> now - block.birth()).toArray()),
        trend.collected() ? survival(trend, blocks) : null);
  }

  private double noise(SiteTrend trend, List<BlockTable.Entry> blocks) {
    // When the GC frees a block says nothing of how long the program kept it.
    double variance = trend.collected() ? 0 : trend.turnover(run.duration() / 16);
    for (BlockTable.Entry block : blocks) {
      double measure = trend.measure(block.weight(), block.bytes());
      variance += measure * measure * Math.max(0, 1 - 1 / block.weight());
    }
    return Math.max(Math.max(trend.drift, Math.sqrt(variance)), run.noise(trend));
  }

  private Survival survival(SiteTrend trend, List<BlockTable.Entry> blocks) {
    Curve seenAlive = trend.deadSeenAlive().copy();
    double bornBefore = trend.floor.level();
    for (BlockTable.Entry block : blocks) {
      double measure = trend.measure(block.weight(), block.bytes());
      bornBefore -= measure;
      long seen = lastSeenAlive(block);
      if (seen != GcHistory.NEVER) {
        seenAlive.cover(block.birth(), seen, measure);
      }
    }
    return new Survival(
        LongStream.concat(searchAhead(trend), proofTimes())
            .map(time -> Math.min(time, until))
            .distinct()
            .mapToObj(seenAlive::upTo)
            .toList(),
        bornBefore,
        isLate(lastWholeCollection()));
  }

  private long lastSeenAlive(BlockTable.Entry block) {
    Blocks verdict =
        byBlockId.getOrDefault(
            block.id(), unnamed.computeIfAbsent(block.origin(), Origin::liveBlocks));
    boolean found = verdict.heldBy() != null && verdict.heldBy().isProven();
    if (!found && block.origin().outlivesCollections()) {
      // A loader needs a path, since it may be a cache's, held softly. Classes take room even so.
      boolean isClass = block.origin().description.source().equals(SourceNames.GENERATED_CLASS);
      return isClass ? lastSeenLoaded(block, verdict) : GcHistory.NEVER;
    }
    if (verdict.state() != State.GARBAGE) {
      return found || verdict.state() == State.REACHABLE
          ? now
          : run.collections.lastSurvived(block.birth(), now);
    }
    if (!verdict.judged()) {
      return GcHistory.NEVER; // its life was counted when it turned out to be garbage
    }
    if (exited) {
      return run.collections.lastSurvivedBeforeDeath(block.birth(), now);
    }
    // The search holds the owners that it visits, so a collection in its course proves nothing.
    return run.collections.lastSurvived(
        block.birth(), searchedAt == GcHistory.NEVER ? now : searchedAt);
  }

  private long lastSeenLoaded(BlockTable.Entry block, Blocks verdict) {
    if (verdict.state() == State.REACHABLE || verdict.state() == State.PERMANENT) {
      return now;
    }
    long unloading = run.collections.lastWhole(now);
    boolean gone = verdict.state() == State.GARBAGE && (exited || !verdict.judged());
    return !gone && unloading > block.birth() ? unloading : GcHistory.NEVER;
  }

  /** A site that has stopped rising since then was only filling up. */
  private LongStream searchAhead(SiteTrend trend) {
    return LongStream.of(run.searchedAheadAt)
        .filter(time -> searchedAt == GcHistory.NEVER && isLate(time))
        .filter(time -> trend.floor.upTo(until).rise(0, any -> true).isPresent());
  }

  /** When a search or a late collection showed which blocks were reachable. */
  private LongStream proofTimes() {
    LongStream late =
        LongStream.of(lastWholeCollection(), run.collections.lastYoung(now)).filter(this::isLate);
    if (searchedAt != GcHistory.NEVER) {
      return LongStream.concat(LongStream.of(searchedAt), late);
    }
    // In format 1, only its collection says when the recorder's work at exit began.
    long atExit = run.collections.lastWhole(Long.MAX_VALUE);
    boolean waited = exited && atExit >= now - Math.min(run.duration() / 2, LONGEST_EXIT_NANOS);
    return waited ? LongStream.concat(LongStream.of(atExit), late) : late;
  }

  private long lastWholeCollection() {
    return exited ? now : run.collections.lastWhole(now);
  }

  private boolean isLate(long time) {
    long start = run.footprint.start;
    return time != GcHistory.NEVER && time - start >= LATE * (until - start);
  }
}

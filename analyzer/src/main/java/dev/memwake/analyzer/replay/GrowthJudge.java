package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import dev.memwake.format.SourceNames;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Decides which of a run's sites are a {@code growth} finding. */
final class GrowthJudge {
  static final long SHORTEST_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** A collection must come at least this far into the recording to speak for the whole of it. */
  private static final double LATE = 0.75;

  private static final long LONGEST_EXIT_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** A block whose free was refused stays live. */
  private static final Set<Kind> EXPLAIN_A_RISE =
      Set.of(Kind.LEAK, Kind.INVALID_FREE, Kind.OUT_OF_MEMORY);

  private final RunReplay run;
  private final Set<String> notes;
  private final Map<Trend, List<BlockTable.Entry>> blocks = new HashMap<>();

  GrowthJudge(RunReplay run, Set<String> notes) {
    this.run = run;
    this.notes = notes;
    for (BlockTable.Entry block : run.table.all()) {
      if (block.origin().trend != null) {
        blocks.computeIfAbsent(block.origin().trend, unused -> new ArrayList<>()).add(block);
      }
    }
  }

  /** The growth findings that are not one of these findings over again. */
  List<Finding> judge(List<Finding> recorded) {
    Set<String> leaking =
        recorded.stream()
            .filter(finding -> EXPLAIN_A_RISE.contains(finding.kind()))
            .map(Finding::site)
            .collect(Collectors.toSet());
    Collection<Trend> trends = run.footprint.trends();
    List<Finding> found =
        trends.stream()
            .filter(trend -> !trend.key.pool())
            .filter(trend -> trend.origins.stream().map(Origin::site).noneMatch(leaking::contains))
            .flatMap(trend -> judge(trend).stream())
            .toList();
    // A pool grows to hold whatever leaks or piles up inside it.
    if (leaking.isEmpty() && found.isEmpty()) {
      found =
          trends.stream()
              .filter(trend -> trend.key.pool())
              .flatMap(pool -> judge(pool).map(own -> fillerOf(pool).orElse(own)).stream())
              .distinct()
              .toList();
    }
    return found.stream().flatMap(whole -> bySite(whole).stream()).toList();
  }

  private Optional<Finding> judge(Trend trend) {
    // Threads count as a pool's only while they are within its bound.
    boolean bounded = trend.key.pool() && trend.key.source().equals(SourceNames.THREAD);
    if (trend.floor.level() <= 0 || bounded) {
      return Optional.empty();
    }
    if (run.duration() < SHORTEST_NANOS) {
      GarbageNote.on(trend, false).ifPresent(notes::add);
      return Optional.empty();
    }
    Optional<Rise> rise = Rise.of(trend.floor.upTo(run.activeUntil()), noise(trend));
    if (trend.collected()) {
      Optional<Finding> proven = provenByCollections(trend);
      Optional<String> garbage = GarbageNote.on(trend, rise.isPresent());
      if (proven.isEmpty() && garbage.isPresent()) {
        notes.add(garbage.get());
      } else if (proven.isEmpty() && rise.isPresent() && wouldACollectionTell(trend)) {
        notes.add(
            trend.key.site()
                + " rose throughout, but the GC frees its blocks and no late collection saw them"
                + " all, so they may be garbage. "
                + (run.tracker() == Run.Tracker.ASYNC_PROFILER
                    ? "Memwake's agent can tell."
                    : "Run jcmd PID GC.run a second before the dump."));
      }
      return proven;
    }
    if (rise.isPresent() && trend.origins.stream().anyMatch(GrowthJudge::mayBeFreedByC)) {
      notes.add(
          trend.key.site()
              + " rose throughout, but no free of its blocks was ever seen, so C code may free"
              + " them. async-profiler's nativemem mode sees those frees.");
      return Optional.empty();
    }
    return rise.flatMap(found -> finding(trend, found, run.activeUntil() - run.footprint.start));
  }

  /**
   * Few samples can make a steady rise look uneven. If a pool has risen steadily all the same, the
   * site that gained most of what the pool did is the one that fills it.
   */
  private Optional<Finding> fillerOf(Trend pool) {
    long until = run.activeUntil();
    double least = Rise.gainOf(pool.floor.upTo(until)) / 2;
    for (Trend trend : run.footprint.trends()) {
      boolean sampled = trend.origins.stream().anyMatch(origin -> origin.description.estimated());
      if (sampled && !trend.key.pool() && !trend.collected() && trend.key.sized()) {
        Optional<Finding> filler =
            Rise.beyond(trend.floor.upTo(until), noise(trend))
                .filter(rise -> rise.gain() >= least)
                .flatMap(rise -> finding(trend, rise, until - run.footprint.start));
        if (filler.isPresent()) {
          return filler;
        }
      }
    }
    return Optional.empty();
  }

  /** Not if the search has found who holds the blocks, or a late collection has seen them. */
  private boolean wouldACollectionTell(Trend trend) {
    return !late(lastWholeCollection())
        && trend.origins.stream()
            .anyMatch(origin -> origin.live.blocks >= 1 && origin.state == State.LIVE);
  }

  /** Buffers from one event loop's stack have the sites of the handlers that last had them. */
  private static List<Finding> bySite(Finding whole) {
    Map<String, List<Variant>> sites = new LinkedHashMap<>();
    for (Variant variant : whole.variants()) {
      List<String> handled = variant.handled().stack().frames();
      String site = handled.isEmpty() ? whole.site() : Frames.method(handled.get(0));
      sites.computeIfAbsent(site, unused -> new ArrayList<>()).add(variant);
    }
    // The few that are on their way through other handlers are not what is growing.
    Growth growth = Objects.requireNonNull(whole.growth());
    double least = Math.min(0.1, 0.5 / sites.size());
    return sites.entrySet().stream()
        .filter(site -> whole.shareOf(site.getValue()) >= least)
        .map(
            site ->
                Findings.growth(
                    whole.source(),
                    site.getKey(),
                    whole.estimated(),
                    site.getValue(),
                    new Growth(
                        growth.perSecond() * whole.shareOf(site.getValue()),
                        growth.over(),
                        growth.ages())))
        .toList();
  }

  private Optional<Finding> provenByCollections(Trend trend) {
    double bornBefore = trend.floor.level();
    for (BlockTable.Entry block : blocks.getOrDefault(trend, List.of())) {
      bornBefore -= trend.measure(block.weight(), block.bytes());
      run.coverSeenAlive(block, lastSeenAlive(block));
    }
    for (long until : lateCollections()) {
      double[] spans = trend.seenAlive().upTo(until);
      double[] alive = Arrays.copyOf(spans, Math.max(1, spans.length - 1));
      Optional<Rise> rise = Rise.of(alive, noise(trend));
      // Survivors of a cache that replaces entries were also born throughout. Only a level that is
      // above all that was live a while ago, garbage included, proves that there are more.
      double[] floors = trend.floor.upTo(until);
      double earlier = Arrays.stream(floors, floors.length / 2, floors.length).min().orElseThrow();
      double more = bornBefore + alive[alive.length - 1] - earlier;
      if (rise.isPresent() && more >= rise.get().gain() / 4) {
        return finding(trend, rise.get(), until - run.footprint.start);
      }
    }
    return Optional.empty();
  }

  private long lastSeenAlive(BlockTable.Entry block) {
    Origin origin = block.origin();
    if (origin.state == State.GARBAGE && !origin.judged) {
      return CollectionLog.NEVER; // its life was counted when it turned out to be garbage
    }
    if (origin.state == State.GARBAGE && run.exited()) {
      return run.collections.lastSurvivedBeforeDeath(block.birth(), run.end);
    }
    boolean found = origin.heldBy != null && origin.heldBy.isProven();
    return origin.state == State.REACHABLE || (found && origin.state != State.GARBAGE)
        ? run.end
        : run.collections.lastSurvived(block.birth(), run.end);
  }

  private long[] lateCollections() {
    LongStream late =
        LongStream.of(lastWholeCollection(), run.collections.lastYoung(run.end)).filter(this::late);
    if (run.judgedAt != CollectionLog.NEVER) {
      return LongStream.concat(LongStream.of(run.judgedAt), late).toArray();
    }
    // In format 1, only its collection says when the recorder's work at exit began.
    long atExit = run.collections.lastWhole(Long.MAX_VALUE);
    boolean waited =
        run.exited() && atExit >= run.end - Math.min(run.duration() / 2, LONGEST_EXIT_NANOS);
    return (waited ? LongStream.concat(LongStream.of(atExit), late) : late).toArray();
  }

  private long lastWholeCollection() {
    return run.exited() ? run.end : run.collections.lastWhole(run.end);
  }

  private boolean late(long time) {
    return time != CollectionLog.NEVER && time - run.footprint.start >= LATE * run.duration();
  }

  /** How far chance, sampling and lost events may have moved the level. */
  private double noise(Trend trend) {
    // When the GC frees a block says nothing of how long the program kept it.
    double variance = trend.collected() ? 0 : trend.turnover(run.duration() / 16);
    for (BlockTable.Entry block : blocks.getOrDefault(trend, List.of())) {
      double measure = trend.measure(block.weight(), block.bytes());
      variance += measure * measure * Math.max(0, 1 - 1 / block.weight());
    }
    return Math.max(Math.max(trend.drift, Math.sqrt(variance)), run.noise(trend));
  }

  private Optional<Finding> finding(Trend trend, Rise rise, long nanos) {
    List<Origin> live =
        trend.origins.stream().filter(origin -> origin.liveAmount().blocks() > 0).toList();
    List<Origin> held = live.stream().filter(origin -> origin.state != State.GARBAGE).toList();
    // What the search did not find, and yet outlived collections, is on some thread's stack.
    List<Variant> variants =
        (held.isEmpty() ? live.stream().filter(origin -> origin.judged) : held.stream())
            .map(GrowthJudge::variant)
            .toList();
    if (variants.isEmpty()) {
      return Optional.empty();
    }
    Growth growth = rise.over(nanos);
    Ages ages = Inventory.ages(blocks.getOrDefault(trend, List.of()), run.end);
    return Optional.of(
        Findings.growth(
            trend.key.source(),
            trend.key.site(),
            trend.origins.stream().anyMatch(origin -> origin.description.estimated()),
            variants,
            new Growth(growth.perSecond(), growth.over(), ages)));
  }

  private static boolean mayBeFreedByC(Origin origin) {
    return origin.state == State.POSSIBLY_LEAKED;
  }

  private static Variant variant(Origin origin) {
    Amount amount = origin.liveAmount();
    Origin.Description about = origin.description;
    return new Variant(
        Cause.GROWTH,
        amount,
        amount.blocks(),
        about.test(),
        about.allocated(),
        origin.handled,
        Trace.NONE,
        Trace.NONE,
        origin.state == State.GARBAGE ? null : origin.heldBy,
        Example.NONE);
  }
}

package dev.memwake.analyzer.growth;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import dev.memwake.format.SourceNames;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which of a run's sites are a {@code growth} finding. */
public final class GrowthJudge {
  /** A block whose free was refused stays live. */
  private static final Set<Kind> EXPLAIN_A_RISE =
      Set.of(Kind.LEAK, Kind.GROWTH, Kind.INVALID_FREE, Kind.OUT_OF_MEMORY);

  private static final long LEAST_BYTES = 16 << 10;
  private static final long LEAST_HANDLES = 32;

  /** A program generates some hundreds of classes as it meets each query or template. */
  private static final long LEAST_BYTES_OF_CLASSES = 512 << 10;

  // A few blocks or a few bursts may be lazy set-up, such as a buffer for each worker.
  private static final int FEW_BLOCKS = 16;
  private static final int FEW_RISES = 7;
  private static final long LEAST_BYTES_IF_FEW = 8 << 20;
  private static final long LEAST_HANDLES_IF_FEW = 256;

  private final List<SiteHistory> sites;
  private final Set<SiteHistory.Key> mayBeFreedUnseen;
  private final long recordingStart;
  private final long heldInPools;
  private final Run.Tracker tracker;
  private final boolean dead;
  private final Map<SiteHistory.Key, String> notes = new LinkedHashMap<>();

  /**
   * Judges one run.
   *
   * @param sites a site may have several histories, of which the first that shows growth counts
   * @param heldInPools the most by which Memwake's own quarantine may have swollen a pool
   * @param dead whether it is too late to ask the process for anything
   */
  public GrowthJudge(
      List<SiteHistory> sites,
      long recordingStart,
      long heldInPools,
      Run.Tracker tracker,
      boolean dead) {
    this.dead = dead;
    this.sites = sites;
    this.mayBeFreedUnseen =
        sites.stream()
            .filter(site -> !site.inState(State.POSSIBLY_LEAKED).isEmpty())
            .map(SiteHistory::key)
            .collect(Collectors.toSet());
    this.recordingStart = recordingStart;
    this.heldInPools = heldInPools;
    this.tracker = tracker;
  }

  /** The sites whose rise these findings account for. */
  public static Set<String> sitesExplainedBy(List<Finding> findings) {
    return findings.stream()
        .filter(finding -> EXPLAIN_A_RISE.contains(finding.kind()))
        .map(Finding::site)
        .collect(Collectors.toSet());
  }

  /** The growth findings that are not one of these findings over again. */
  public List<Finding> judge(List<Finding> recorded) {
    Set<String> leaking = sitesExplainedBy(recorded);
    List<Finding> found =
        judgeEach(site -> !site.key().pool() && !site.isAmong(leaking), this::judgeSite);
    // A pool grows to hold whatever leaks or piles up inside it.
    if (leaking.isEmpty() && found.isEmpty()) {
      found = judgeEach(site -> site.key().pool(), this::judgePool);
    }
    return withoutLoadersOfClasses(found)
        .distinct()
        .flatMap(whole -> bySite(whole).stream())
        .toList();
  }

  /** A line that makes a loader for each class has one bug, and the classes have its size. */
  private static Stream<Finding> withoutLoadersOfClasses(List<Finding> found) {
    Set<String> generating =
        found.stream()
            .filter(finding -> finding.source().equals(SourceNames.GENERATED_CLASS))
            .map(Finding::site)
            .collect(Collectors.toSet());
    return found.stream()
        .filter(
            finding ->
                !finding.source().equals(SourceNames.CLASS_LOADER)
                    || !generating.contains(finding.site()));
  }

  /** What {@link #judge} saw rise, but could not call growth. */
  public List<String> notes() {
    return List.copyOf(notes.values());
  }

  private List<Finding> judgeEach(
      Predicate<SiteHistory> wanted, Function<SiteHistory, Optional<Finding>> judge) {
    Map<SiteHistory.Key, Finding> found = new LinkedHashMap<>();
    for (SiteHistory site : sites) {
      if (wanted.test(site) && !found.containsKey(site.key())) {
        judge.apply(site).ifPresent(finding -> found.put(site.key(), finding));
      }
    }
    notes.keySet().removeAll(found.keySet());
    return List.copyOf(found.values());
  }

  private Optional<Finding> judgeSite(SiteHistory site) {
    Optional<Rise> rise = largeRise(site, site.floors());
    SiteHistory.Survival survival = site.survival();
    if (survival == null) {
      // If C may have freed them unseen, the rise proves nothing.
      return rise.filter(any -> !mayBeFreedUnseen.contains(site.key()))
          .flatMap(proven -> site.growth(proven, recordingStart));
    }
    boolean unjudged = !survival.collectedLate() && !site.inState(State.LIVE).isEmpty();
    GarbageNote.on(site, rise.isPresent())
        .or(() -> rise.filter(any -> unjudged).map(any -> mayBeGarbage(site)))
        .ifPresent(note -> notes.putIfAbsent(site.key(), note));
    return survival.seenAlive().stream()
        .flatMap(
            alive ->
                largeRise(site, alive)
                    .filter(
                        found ->
                            isMoreThanTurnover(site, found, survival.bornBefore() + alive.last()))
                    .stream())
        .findFirst()
        .flatMap(proven -> site.growth(proven, recordingStart));
  }

  /**
   * The survivors of a cache that replaces entries were also born throughout. Only a level above
   * all that was live a while ago, garbage included, proves that there are more.
   */
  private static boolean isMoreThanTurnover(SiteHistory site, Rise rise, double reachable) {
    long midway = rise.onset() + (rise.end() - rise.onset()) / 2;
    return reachable - site.floors().lowest(midway, rise.end()) >= rise.gain() / 4;
  }

  private Optional<Finding> judgePool(SiteHistory pool) {
    // Threads count as a pool's only while they are within its bound.
    if (pool.key().source().equals(SourceNames.THREAD)) {
      return Optional.empty();
    }
    return judgeSite(pool)
        .flatMap(
            own -> {
              double gain = new GrowthRule(pool.floors(), 0).anyRise().map(Rise::gain).orElse(0.0);
              boolean couldBeOurs = pool.key().sized() && gain <= (double) heldInPools;
              return fillerOf(gain).or(() -> couldBeOurs ? Optional.empty() : Optional.of(own));
            });
  }

  /**
   * Few samples can make a steady rise look uneven. If a pool has risen steadily all the same, the
   * site that gained most of what the pool did is the one that fills it.
   */
  private Optional<Finding> fillerOf(double poolsGain) {
    return sites.stream()
        .filter(site -> site.estimated() && site.survival() == null)
        .filter(site -> !site.key().pool() && site.key().sized())
        .flatMap(
            site ->
                new GrowthRule(site.floors(), site.noise())
                        .anyRise()
                        .filter(rise -> rise.gain() >= poolsGain / 2)
                        .flatMap(rise -> site.growth(rise, recordingStart))
                        .stream())
        .findFirst();
  }

  private static Optional<Rise> largeRise(SiteHistory site, Levels levels) {
    boolean manyBlocks = site.amount().blocks() > FEW_BLOCKS;
    boolean sized = site.key().sized();
    boolean classes = site.key().source().equals(SourceNames.GENERATED_CLASS);
    long leastBytes = classes ? LEAST_BYTES_OF_CLASSES : LEAST_BYTES;
    return levels.rise(
        site.noise(),
        rise -> {
          boolean manyRises = rise.separateRises() > FEW_RISES;
          if (manyBlocks && manyRises) {
            return rise.gain() >= (sized ? leastBytes : LEAST_HANDLES);
          }
          return (manyBlocks || manyRises)
              && rise.gain() >= (sized ? LEAST_BYTES_IF_FEW : LEAST_HANDLES_IF_FEW);
        });
  }

  private String mayBeGarbage(SiteHistory site) {
    return site.key().site()
        + " kept rising, but the GC frees its blocks and no late collection saw them all, so they"
        + " may be garbage. "
        + (tracker == Run.Tracker.ASYNC_PROFILER
            ? "Memwake's agent can tell."
            : dead
                ? "No search for their holders found them late enough."
                : "Run jcmd PID GC.run a second before the dump.");
  }

  /** Blocks that were born after the last search go with most of their stack's earlier ones. */
  private static Variant judgedLike(Variant variant, Finding whole) {
    if (variant.heldBy() != null || variant.handled().known()) {
      return variant;
    }
    return whole.variants().stream()
        .filter(other -> other.allocated().stack().equals(variant.allocated().stack()))
        .min(Comparator.comparing(Variant::amount, Amount.LARGEST_FIRST))
        .orElse(variant);
  }

  /** Buffers from one event loop's stack have the sites of the handlers that last had them. */
  private static List<Finding> bySite(Finding whole) {
    Map<String, List<Variant>> sites = new LinkedHashMap<>();
    for (Variant variant : whole.variants()) {
      List<String> handled = judgedLike(variant, whole).handled().stack().frames();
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
                Finding.ofGrowth(
                    whole.source(),
                    site.getKey(),
                    whole.estimated(),
                    site.getValue(),
                    growth.atRate(growth.perSecond() * whole.shareOf(site.getValue()))))
        .toList();
  }
}

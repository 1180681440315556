package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.growth.GrowthJudge;
import dev.memwake.analyzer.growth.GrowthRule;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Excused;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Peak;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Timeline;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.resident.ProcessSamples;
import dev.memwake.analyzer.resident.ResidentAccount;
import dev.memwake.analyzer.resident.TrackedMemory;
import dev.memwake.format.SourceNames;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Merges finished runs by site into one analysis. */
final class AnalysisBuilder {
  private final List<RunReplay> runs;
  private final Set<Gap> gaps;
  private final Set<String> notes = new LinkedHashSet<>();
  private final long start;
  private final long end;

  AnalysisBuilder(List<RunReplay> runs, Set<Gap> damage, Collection<String> unwatchedFiles) {
    this.runs = runs;
    for (String file : unwatchedFiles) {
      notes.add(file + " is from a JVM that recorded no memory events. Did it run with the agent?");
    }
    gaps = new LinkedHashSet<>(damage);
    start = runs.stream().mapToLong(run -> run.footprint.start).min().orElseThrow();
    end = runs.stream().mapToLong(run -> run.end).max().orElseThrow();
  }

  Analysis analysis(boolean listBlocks) {
    List<Finding> recorded = runs.stream().flatMap(run -> run.recordedFindings().stream()).toList();
    List<Finding> parts = new ArrayList<>(recorded);
    var inventory = new Inventory(runs);
    Map<RunReplay, List<SiteHistory>> histories = new HashMap<>();
    for (RunReplay run : runs) {
      if (run.hasDied()) {
        run.process.noteDeath();
      }
      gaps.addAll(run.gaps());
      notes.addAll(run.notes());
      if (!run.exited() && run.duration() < GrowthRule.SHORTEST_RECORDING) {
        notes.add("The recording is shorter than 5 s, so growth was not judged.");
      }
      List<SiteHistory> sites = histories.computeIfAbsent(run, RunReplay::histories);
      var judge =
          new GrowthJudge(
              withProofOfTheirOwn(sites, run),
              start,
              run.heldInPools(),
              run.tracker(),
              run.hasDied() || run.ending() == Run.Ending.EXITED);
      parts.addAll(judge.judge(recorded));
      notes.addAll(judge.notes());
    }
    Map<ProcessSamples, TrackedMemory> processes = trackedByProcess(histories);
    processes.forEach(
        (process, tracked) ->
            parts.addAll(ResidentAccount.provenFindings(process, tracked, parts, start)));
    var usage = new StackTotals(runs, parts);
    List<LiveSite> live = inventory.liveSites();
    Inventory.possiblyLeaked(live, GrowthJudge.sitesExplainedBy(parts)).ifPresent(gaps::add);
    List<ResidentAccount> accounts =
        processes.entrySet().stream()
            .map(process -> new ResidentAccount(process.getKey(), process.getValue(), parts))
            .toList();
    for (ResidentAccount account : accounts) {
      account.gap().ifPresent(gaps::add);
      notes.addAll(account.notes());
    }
    runs.forEach(run -> lastWords(run, accounts).ifPresent(gaps::add));
    List<ResidentAccount> measured = accounts.stream().filter(ResidentAccount::hasSamples).toList();
    Optional<ResidentAccount> shown = measured.stream().max(ResidentAccount.BY_CONCERN);
    return new Analysis(
        Instant.EPOCH.plusNanos(start),
        Duration.ofNanos(end - start),
        runs.stream().map(AnalysisBuilder::describe).toList(),
        List.copyOf(gaps),
        List.copyOf(notes),
        Findings.grouped(parts),
        live,
        usage.stacks(),
        peak(usage.peakSites()),
        timeline(shown.orElse(null)),
        shown.map(account -> account.describe(measured.size(), runIdsOf(account))).orElse(null),
        listBlocks ? inventory.blockList() : null,
        Excused.NOTHING);
  }

  private static Optional<Gap> lastWords(RunReplay run, List<ResidentAccount> accounts) {
    Event.Interim last = run.lastBeforeKill();
    if (last == null) {
      return Optional.empty();
    }
    Resident.Sample sample =
        accounts.stream()
            .filter(account -> account.isOf(run.process) && account.hasSamples())
            .findAny()
            .map(ResidentAccount::last)
            .orElse(null);
    return Optional.of(LastWords.of(run, last, sample));
  }

  private List<String> runIdsOf(ResidentAccount account) {
    return runs.stream().filter(run -> account.isOf(run.process)).map(run -> run.id).toList();
  }

  private static Run describe(RunReplay run) {
    Event.Interim last = run.lastBeforeKill();
    return new Run(
        run.id,
        run.tracker(),
        run.pid(),
        Instant.EPOCH.plusNanos(run.footprint.start),
        Duration.ofNanos(run.duration()),
        run.ending(),
        last == null || last.limit() == 0 ? null : new Run.Limit(last.limit(), last.used()),
        run.allocated());
  }

  private Peak peak(List<Peak.Site> sites) {
    RunReplay largest =
        Collections.max(runs, Comparator.comparingDouble(run -> run.footprint.peakBytes()));
    boolean estimated =
        runs.stream()
            .anyMatch(
                run ->
                    !run.hasExactPeak()
                        || run.origins.stream().anyMatch(o -> o.description.estimated()));
    Duration at = Duration.ofNanos(largest.footprint.peakTime() - start);
    return new Peak(Amount.sum(sites, Peak.Site::amount), at, estimated, sites);
  }

  /** The JVM's blocks rise in any warm-up, and so do those of any site once tracking has begun. */
  private static List<SiteHistory> withProofOfTheirOwn(List<SiteHistory> sites, RunReplay run) {
    Set<String> needTheProcess =
        run.process.startedMallocItself()
            ? Set.of(SourceNames.JVM, SourceNames.MALLOC)
            : Set.of(SourceNames.JVM);
    return sites.stream().filter(site -> !needTheProcess.contains(site.key().source())).toList();
  }

  private Map<ProcessSamples, TrackedMemory> trackedByProcess(
      Map<RunReplay, List<SiteHistory>> histories) {
    return runs.stream()
        .collect(
            Collectors.groupingBy(
                run -> run.process,
                LinkedHashMap::new,
                Collectors.collectingAndThen(
                    Collectors.toList(), ofProcess -> tracked(ofProcess, histories))));
  }

  private static TrackedMemory tracked(
      List<RunReplay> ofProcess, Map<RunReplay, List<SiteHistory>> histories) {
    List<Map.Entry<String, LongToDoubleFunction>> sources = new ArrayList<>();
    Map<List<Object>, SiteHistory> sites = new LinkedHashMap<>();
    double released = 0;
    for (RunReplay run : ofProcess) {
      run.footprint
          .bySource()
          .forEach((source, curve) -> sources.add(Map.entry(source, curve::at)));
      histories
          .getOrDefault(run, List.of())
          .forEach(site -> sites.putIfAbsent(List.of(run, site.key()), site));
      released +=
          run.origins.stream()
              .mapToDouble(origin -> origin.allocatedAmount().knownBytes() - origin.live.bytes)
              .sum();
    }
    return new TrackedMemory(
        ofProcess.stream().mapToLong(run -> run.footprint.start).min().orElseThrow(),
        ofProcess.stream().mapToLong(RunReplay::activeUntil).max().orElseThrow(),
        ofProcess.stream().mapToLong(run -> run.end).max().orElseThrow(),
        sources,
        List.copyOf(sites.values()),
        Math.max(0, Math.round(released)),
        ofProcess.stream().mapToLong(RunReplay::heldInPools).sum());
  }

  private Timeline timeline(@Nullable ResidentAccount resident) {
    // The width of the longest run's own steps, so that each point is exactly one of them.
    long step = 1L << 20;
    while ((end - start) / step >= Curve.STEPS) {
      step *= 2;
    }
    int points = (int) ((end - start) / step) + 1;
    return new Timeline(
        Duration.ofNanos(step),
        sumOfRuns(Footprint::bySource, step, points),
        sumOfRuns(Footprint::unsizedBySource, step, points),
        resident == null ? List.of() : resident.highestOfEachStep(start, step, points));
  }

  private Map<String, List<Long>> sumOfRuns(
      Function<Footprint, Map<String, Curve>> curves, long step, int points) {
    Map<String, double[]> bySource = new TreeMap<>();
    for (RunReplay run : runs) {
      for (Map.Entry<String, Curve> source : curves.apply(run.footprint).entrySet()) {
        double[] sum = bySource.computeIfAbsent(source.getKey(), unused -> new double[points]);
        addTo(sum, step, run, source.getValue());
      }
    }
    Map<String, List<Long>> sources = new LinkedHashMap<>();
    bySource.forEach((source, values) -> sources.put(source, rounded(values)));
    return Collections.unmodifiableMap(sources);
  }

  private void addTo(double[] sum, long step, RunReplay run, Curve values) {
    for (int i = 0; i < sum.length; i++) {
      long from = Math.max(run.footprint.start, start + i * step);
      long to = Math.min(run.end, start + (i + 1) * step - 1);
      if (from <= to) {
        sum[i] += values.highest(from, to);
      }
    }
  }

  private static List<Long> rounded(double[] values) {
    return Arrays.stream(values).mapToObj(value -> Math.max(0, Math.round(value))).toList();
  }
}

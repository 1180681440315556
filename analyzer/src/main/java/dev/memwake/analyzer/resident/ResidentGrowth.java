package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.growth.GrowthJudge;
import dev.memwake.analyzer.growth.GrowthRule;
import dev.memwake.analyzer.growth.Levels;
import dev.memwake.analyzer.growth.Rise;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.event.Event.ResidentParts;
import dev.memwake.format.SourceNames;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;

/**
 * Finds rising memory outside the Java heap that no finding covers. It judges one sum, in which
 * nothing can hide by moving between parts, and only then asks which part rose.
 */
final class ResidentGrowth {
  /** Any JVM's compilers and tables take some megabytes as it warms up. */
  private static final long LEAST_BYTES = 32 << 20;

  /** A large program loads classes and starts threads at an even pace for this long. */
  private static final Duration LONGEST_START_UP = Duration.ofMinutes(5);

  private static final int FEWEST_SAMPLES = 8;
  private static final int STEPS = 200;

  /** Blocks take more than their size, in an allocator's headers and size classes. */
  private static final double ALLOCATOR_OVERHEAD = 1.25;

  private final ProcessSamples process;
  private final TrackedMemory tracked;
  private final List<Finding> findings;
  private final Set<String> explainedSites;

  /** Those up to the end of the program's own work. */
  private final NavigableMap<Long, ResidentParts> samples;

  ResidentGrowth(ProcessSamples process, TrackedMemory tracked, List<Finding> findings) {
    this.process = process;
    this.tracked = tracked;
    this.findings = findings;
    explainedSites = GrowthJudge.sitesExplainedBy(findings);
    samples = process.samplesUntil(tracked.activeUntil());
  }

  Optional<Gap> uncovered() {
    if (!hasEnoughSamples()) {
      return ofTrackedBlocks();
    }
    return samples.values().stream().allMatch(ResidentParts::isolatesNativeMemory)
        ? ofNativeMemory().or(this::ofTheJvm)
        : ofTheTotal();
  }

  Optional<String> unchecked() {
    boolean tooShort = tracked.activeUntil() - tracked.start() < GrowthRule.SHORTEST_RECORDING;
    return hasEnoughSamples() || tooShort
        ? Optional.empty()
        : Optional.of(
            "The recording has too few samples of resident size, so memory that is not tracked was"
                + " not checked for growth. The agent takes them on Linux, and JDK 21 anywhere.");
  }

  boolean ofFreeSpace() {
    return hasEnoughSamples() && largeRise(freeSpace(), this::jvmsOwnGain).isPresent();
  }

  private boolean hasEnoughSamples() {
    return samples.size() >= FEWEST_SAMPLES;
  }

  /** Tracked blocks, malloc's free space and the untracked rest together. */
  private Optional<Gap> ofNativeMemory() {
    Levels withOurs = levels(ResidentParts::nativeMemory);
    Levels programs = levels(sample -> sample.nativeMemory() - sample.nativeOverhead());
    return largeRise(programs, from -> jvmsOwnGain(from) + firstTouches(from) + covered(from))
        // The level also rises when only the estimate of Memwake's own memory falls.
        .filter(rise -> withOurs.gainSince(rise.judgedFrom()) >= LEAST_BYTES)
        .map(rise -> explain(rise, programs.gainSince(rise.judgedFrom())));
  }

  private Optional<Gap> ofTheJvm() {
    Set<String> sources = Set.of(SourceNames.CLASS_LOADER, SourceNames.THREAD);
    if (findings.stream().map(Finding::source).anyMatch(sources::contains)) {
      return Optional.empty();
    }
    return largeRise(levels(sample -> sample.metaspaceAndCode() + sample.threadStacks()), from -> 0)
        .filter(rise -> rise.duration().compareTo(LONGEST_START_UP) > 0)
        .map(GrowthGaps::ofClassesAndThreads);
  }

  /** All that Memwake holds back is in the total, but it is never more than was released. */
  private Optional<Gap> ofTheTotal() {
    double quarantined = (double) Math.min(process.quarantine(), tracked.releasedBytes());
    return largeRise(levels(ResidentParts::resident), from -> quarantined + covered(from))
        .map(GrowthGaps::ofTheTotal);
  }

  private Optional<Gap> ofTrackedBlocks() {
    Levels bytes =
        levels(
            tracked.start(),
            tracked.activeUntil(),
            time -> tracked.bytesAt(time, TrackedMemory::takesMemoryOfItsOwn));
    return largeRise(bytes, this::covered).flatMap(this::blameTrackedBlocks);
  }

  private static Optional<Rise> largeRise(Levels levels, LongToDoubleFunction allowanceSince) {
    return levels.rise(
        0, rise -> rise.gain() - allowanceSince.applyAsDouble(rise.judgedFrom()) >= LEAST_BYTES);
  }

  /** Names the part that gained most. */
  private Gap explain(Rise rise, double gain) {
    long from = rise.judgedFrom();
    double free = freeSpace().gainSince(from);
    double blocks =
        overTheSamples(time -> tracked.residentBytesAt(time, sampleAt(time))).gainSince(from);
    double untracked = gain - free - blocks;
    double uncoveredBlocks = blocks - covered(from);
    if (free > Math.max(untracked, uncoveredBlocks)) {
      return GrowthGaps.ofFreeSpace(rise);
    }
    boolean tracksMalloc = samples.lastEntry().getValue().tracksMalloc();
    return (uncoveredBlocks > untracked ? blameTrackedBlocks(rise) : Optional.<Gap>empty())
        .orElseGet(() -> GrowthGaps.ofUntracked(rise, process.knowsMallocFree(), tracksMalloc));
  }

  private Optional<Gap> blameTrackedBlocks(Rise rise) {
    return tracked.sites().stream()
        .filter(site -> site.key().sized() && !isExplained(site))
        .filter(site -> TrackedMemory.takesMemoryOfItsOwn(site.key().source()))
        .max(Comparator.comparingDouble(site -> site.floors().gainSince(rise.judgedFrom())))
        .map(site -> GrowthGaps.ofTrackedBlocks(rise, site));
  }

  /** Garbage is accounted for too: it has a note, and the next collection frees it. */
  private boolean isExplained(SiteHistory site) {
    return site.isAmong(explainedSites) || site.isMostlyGarbage();
  }

  /** What the explained sites gained, and what Memwake's quarantine may have added to pools. */
  private double covered(long from) {
    double found =
        tracked.gainSince(
            from, site -> isExplained(site) && !site.key().source().equals(SourceNames.MAPPING));
    double pools = tracked.gainSince(from, site -> site.key().pool());
    return ALLOCATOR_OVERHEAD * found + Math.min(pools, (double) tracked.heldInPools());
  }

  /**
   * The JVM's own native memory follows its other parts: a collector's tables and remembered sets
   * follow the heap, symbols and compilers' arenas the classes and code, and buffers the threads.
   */
  private double jvmsOwnGain(long from) {
    return levels(ResidentParts::heap).gainSince(from) / 8
        + 2 * levels(ResidentParts::metaspaceAndCode).gainSince(from)
        + levels(ResidentParts::threadStacks).gainSince(from);
  }

  /**
   * A block that is filled page by page can rise only to its size. Format 2 as first released says
   * only how much was untouched in the whole process.
   */
  private double firstTouches(long from) {
    boolean byBlock = samples.values().stream().allMatch(sample -> sample.trackedUntouched() >= 0);
    double touched =
        levels(sample -> -(byBlock ? sample.trackedUntouched() : sample.untouched()))
            .gainSince(from);
    return Math.min(touched, (double) tracked.bytesAt(from, TrackedMemory::takesMemoryOfItsOwn));
  }

  private Levels freeSpace() {
    return overTheSamples(process::estimatedMallocFree);
  }

  private ResidentParts sampleAt(long time) {
    return samples.floorEntry(time).getValue();
  }

  private Levels levels(ToLongFunction<ResidentParts> figure) {
    return overTheSamples(time -> ProcessSamples.interpolate(samples, time, figure));
  }

  private Levels overTheSamples(LongUnaryOperator figureAt) {
    return levels(samples.firstKey(), samples.lastKey(), figureAt);
  }

  /** Each step has its lowest sample, so that brief peaks do not count. */
  private Levels levels(long start, long end, LongUnaryOperator figureAt) {
    double[] values = new double[STEPS + 1];
    long before = start;
    for (int step = 0; step <= STEPS; step++) {
      long time = start + Math.round((end - start) * (step / (double) STEPS));
      long lowest = figureAt.applyAsLong(time);
      for (long sampled : samples.subMap(before, false, time, false).keySet()) {
        lowest = Math.min(lowest, figureAt.applyAsLong(sampled));
      }
      values[step] = (double) lowest;
      before = time;
    }
    return new Levels(start, end, values);
  }
}

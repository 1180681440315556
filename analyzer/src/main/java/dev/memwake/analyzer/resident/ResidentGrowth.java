package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.growth.GrowthJudge;
import dev.memwake.analyzer.growth.GrowthRule;
import dev.memwake.analyzer.growth.Levels;
import dev.memwake.analyzer.growth.Rise;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.event.Event.MallocTracking;
import dev.memwake.analyzer.model.event.Event.ResidentParts;
import dev.memwake.format.SourceNames;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongToDoubleFunction;
import java.util.stream.Stream;

/**
 * Finds rising memory outside the Java heap that no finding covers. It judges one sum, in which
 * nothing can hide by moving between parts, and only then asks which part rose.
 */
final class ResidentGrowth {
  /** Any JVM's compilers and tables take some megabytes as it warms up. */
  static final long LEAST_BYTES = 32 << 20;

  /** A large program loads classes and starts threads at an even pace for this long. */
  private static final Duration LONGEST_START_UP = Duration.ofMinutes(5);

  private final ProcessSamples process;
  private final TrackedMemory tracked;
  private final List<Finding> findings;
  private final Set<String> explainedSites;
  private final ProcessLevels levels;

  /** Of tracked blocks, malloc's free space and the untracked rest together. */
  private final Optional<Rise> nativeRise;

  ResidentGrowth(ProcessSamples process, TrackedMemory tracked, List<Finding> findings) {
    this.process = process;
    this.tracked = tracked;
    this.findings = findings;
    explainedSites = GrowthJudge.sitesExplainedBy(findings);
    levels = new ProcessLevels(process, tracked.activeUntil());
    nativeRise = levels.hasParts() ? riseOfNativeMemory() : Optional.empty();
  }

  /** The sites of C code and of the JVM that the rise of native memory proves to be growing. */
  List<Finding> provenFindings(long recordingStart) {
    if (!levels.hasParts()) {
      return List.of();
    }
    List<SiteHistory> open = tracked.sites().stream().filter(site -> !isExplained(site)).toList();
    var proven = new ProvenSites(open, levels, recordingStart);
    List<Finding> steady =
        nativeRise.map(rise -> proven.inStepWith(risingSites(rise))).orElse(List.of());
    return steady.isEmpty() ? proven.withoutASteadyRise(this::allowance) : steady;
  }

  Optional<Gap> uncovered() {
    if (!levels.hasEnoughSamples()) {
      return ofTrackedBlocks();
    }
    return levels.hasParts() ? nativeRise.flatMap(this::explain).or(this::ofTheJvm) : ofTheTotal();
  }

  List<String> notes() {
    return Stream.of(unchecked(), ofExplainedHandles(), ofJvmCategory(), ofTheHeap())
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<String> unchecked() {
    boolean tooShort = tracked.activeUntil() - tracked.start() < GrowthRule.SHORTEST_RECORDING;
    return levels.hasEnoughSamples() || tooShort
        ? Optional.empty()
        : Optional.of(
            "The recording has too few samples of resident size, so memory that is not tracked was"
                + " not checked for growth. The agent takes them on Linux, and JDK 21 anywhere.");
  }

  boolean ofFreeSpace() {
    return levels.hasEnoughSamples()
        && largeRise(levels.freeSpace(), this::jvmsOwnGain).isPresent();
  }

  private Optional<Rise> riseOfNativeMemory() {
    Levels withOurs = levels.of(ResidentParts::nativeMemory);
    return largeRise(levels.programs(), this::allowance)
        // The level also rises when only the estimate of Memwake's own memory falls.
        .filter(rise -> withOurs.gainSince(rise.judgedFrom()) >= LEAST_BYTES);
  }

  private double allowance(long from) {
    return jvmsOwnGain(from) + firstTouches(from) + covered(from);
  }

  private RisingSites risingSites(Rise rise) {
    long from = Math.min(rise.end(), Math.max(rise.judgedFrom(), levels.mallocSince));
    double gain = levels.programs().gainSince(from);
    // New blocks may also fill free space, or lie in pages that were never written.
    double reused =
        levels.overTheSamples(time -> -process.estimatedMallocFree(time)).gainSince(from);
    double unwritten = levels.of(ResidentParts::untouched).gainSince(from);
    return new RisingSites(tracked.sites(), rise, from, gain, gain + reused + unwritten);
  }

  private Optional<String> ofExplainedHandles() {
    return nativeRise.flatMap(
        rise ->
            risingSites(rise)
                .ofHandles()
                .filter(this::isExplained)
                .map(site -> GrowthGaps.inStepWith(rise, site)));
  }

  private Optional<String> ofJvmCategory() {
    return process
        .mostRisenCategory(tracked.start() + (tracked.activeUntil() - tracked.start()) / 5)
        .filter(category -> category.getValue() >= LEAST_BYTES)
        .map(category -> GrowthGaps.ofJvmCategory(category.getKey(), category.getValue()));
  }

  /** A note and no gap, since a young collection leaves old garbage. */
  private Optional<String> ofTheHeap() {
    NavigableMap<Long, Long> used = process.heapAfterGc().headMap(tracked.activeUntil(), true);
    if (used.size() < ProcessLevels.FEWEST_SAMPLES) {
      return Optional.empty();
    }
    Levels kept =
        levels.between(
            used.firstKey(),
            used.lastKey(),
            time -> ProcessSamples.interpolate(used, time, bytes -> bytes));
    return largeRise(kept, this::heapOfStartUpAndLedger)
        .map(rise -> GrowthGaps.ofTheHeap(rise, process.isDead()));
  }

  /** A program that is still loading its classes is filling their tables too. */
  private double heapOfStartUpAndLedger(long from) {
    return levels.hasParts()
        ? levels.of(sample -> 2 * sample.metaspaceAndCode() + sample.heapOverhead()).gainSince(from)
        : 0;
  }

  private Optional<Gap> ofTheJvm() {
    Set<String> sources =
        Set.of(SourceNames.CLASS_LOADER, SourceNames.GENERATED_CLASS, SourceNames.THREAD);
    if (findings.stream().map(Finding::source).anyMatch(sources::contains)) {
      return Optional.empty();
    }
    return largeRise(
            levels.of(sample -> sample.metaspaceAndCode() + sample.threadStacks()), from -> 0)
        .filter(rise -> rise.duration().compareTo(LONGEST_START_UP) > 0)
        .map(rise -> GrowthGaps.ofClassesAndThreads(rise, process.isDead()));
  }

  /** All that Memwake holds back is in the total, but it is never more than was released. */
  private Optional<Gap> ofTheTotal() {
    double quarantined = (double) Math.min(process.quarantine(), tracked.releasedBytes());
    return largeRise(levels.of(ResidentParts::resident), from -> quarantined + covered(from))
        .map(GrowthGaps::ofTheTotal);
  }

  private Optional<Gap> ofTrackedBlocks() {
    Levels bytes =
        levels.between(
            tracked.start(),
            tracked.activeUntil(),
            time -> tracked.bytesAt(time, SourceNames::takesNativeMemory));
    return largeRise(bytes, this::covered).flatMap(this::blameTrackedBlocks);
  }

  private static Optional<Rise> largeRise(Levels level, LongToDoubleFunction allowanceSince) {
    return level.rise(
        0, rise -> rise.gain() - allowanceSince.applyAsDouble(rise.judgedFrom()) >= LEAST_BYTES);
  }

  /** Names the part that gained most. Empty if that is free space, or under explained handles. */
  private Optional<Gap> explain(Rise rise) {
    long from = rise.judgedFrom();
    double free = levels.freeSpace().gainSince(from);
    double blocks =
        levels
            .overTheSamples(time -> tracked.residentBytesAt(time, levels.sampleAt(time)))
            .gainSince(from);
    double untracked = levels.programs().gainSince(from) - free - blocks;
    double uncoveredBlocks = blocks - covered(from);
    // Free space is accounted for. It is seldom measured, so its estimate gets a margin.
    if (free > Math.max(untracked, uncoveredBlocks)
        && untracked + uncoveredBlocks - jvmsOwnGain(from) < LEAST_BYTES + free / 2) {
      return Optional.empty();
    }
    Optional<SiteHistory> handles = risingSites(rise).ofHandles();
    double profiled = tracked.gainSince(from, site -> SourceNames.isProfiled(site.key().source()));
    if (handles.isPresent() && untracked + profiled > uncoveredBlocks - profiled) {
      return handles
          .filter(site -> !isExplained(site))
          .map(site -> GrowthGaps.ofHandles(rise, site));
    }
    double mapped =
        levels.overTheSamples(time -> process.mappingsAt(time, tracked)).gainSince(from);
    if (mapped > Math.max(untracked - mapped, uncoveredBlocks)) {
      return Optional.of(GrowthGaps.ofMappings(rise, process.isDead()));
    }
    MallocTracking malloc = levels.samples.lastEntry().getValue().malloc();
    // Tracking that began late has seen only its share of the rise.
    double unseen = profiled * (wholeOverWatched(from) - 1);
    return (uncoveredBlocks + unseen > untracked - unseen
            ? blameTrackedBlocks(rise)
            : Optional.<Gap>empty())
        .or(
            () ->
                Optional.of(
                    GrowthGaps.ofUntracked(
                        rise, process.knowsMallocFree(), malloc, process.isDead())));
  }

  private Optional<Gap> blameTrackedBlocks(Rise rise) {
    return tracked.sites().stream()
        .filter(site -> site.key().sized() && !isExplained(site))
        .filter(site -> SourceNames.takesNativeMemory(site.key().source()))
        .max(Comparator.comparingDouble(site -> site.floors().gainSince(rise.judgedFrom())))
        .map(site -> GrowthGaps.ofTrackedBlocks(rise, site));
  }

  /** Garbage is accounted for too: it has a note, and the next collection frees it. */
  private boolean isExplained(SiteHistory site) {
    return site.isAmong(explainedSites) || site.isMostlyGarbage();
  }

  /** What the explained sites gained, and what Memwake's quarantine may have added to pools. */
  private double covered(long from) {
    double found = 0;
    for (SiteHistory site : tracked.sites()) {
      String source = site.key().source();
      boolean accounted = isExplained(site) || site.isWithinItsRange();
      if (site.key().sized() && accounted && !source.equals(SourceNames.MAPPING)) {
        double gain =
            site.isFreedInBatches()
                ? (double) site.amount().knownBytes()
                : site.floors().gainSince(from);
        double taken = gain * TrackedMemory.bytesTakenPerByte(site);
        found += SourceNames.isProfiled(source) ? taken * wholeOverWatched(from) : taken;
      }
    }
    double pools = tracked.gainSince(from, site -> site.key().pool());
    return found + Math.min(pools, (double) tracked.heldInPools());
  }

  /** The time from this one on, over the part of it in which malloc was tracked. */
  private double wholeOverWatched(long from) {
    long end = tracked.activeUntil();
    return levels.mallocSince > from && levels.mallocSince < end
        ? (end - from) / (double) (end - levels.mallocSince)
        : 1;
  }

  /**
   * The JVM's own native memory follows its other parts: a collector's tables and remembered sets
   * follow the heap, symbols and compilers' arenas the classes and code, and buffers the threads.
   */
  private double jvmsOwnGain(long from) {
    return levels.of(ResidentParts::heap).gainSince(from) / 8
        + 2 * levels.of(ResidentParts::metaspaceAndCode).gainSince(from)
        + levels.of(ResidentParts::threadStacks).gainSince(from);
  }

  /**
   * A block that is filled page by page can rise only to its size. Format 2 as first released says
   * only how much was untouched in the whole process.
   */
  private double firstTouches(long from) {
    boolean byBlock =
        levels.samples.values().stream().allMatch(sample -> sample.trackedUntouched() >= 0);
    double touched =
        levels
            .of(sample -> -(byBlock ? sample.trackedUntouched() : sample.untouched()))
            .gainSince(from);
    return Math.min(touched, (double) tracked.bytesAt(from, SourceNames::takesNativeMemory));
  }
}

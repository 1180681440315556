package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Resident.Part;
import dev.memwake.analyzer.model.Resident.Sample;
import dev.memwake.analyzer.model.event.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Splits one process's resident size into parts, and says whether the account is closed. */
public final class ResidentAccount {
  public static final Comparator<ResidentAccount> BY_CONCERN =
      Comparator.comparing((ResidentAccount account) -> account.gap().isPresent())
          .thenComparingLong(account -> account.last().residentBytes());

  private static final long NOTABLE_RISE = 8 << 20;
  private static final long NOTABLE_FREE_SPACE = 64 << 20;

  private final ProcessSamples process;
  private final TrackedMemory tracked;
  private final NavigableMap<Long, Sample> samples = new TreeMap<>();
  private final ResidentGrowth growth;
  private final Optional<Gap> gap;

  /** The findings are those that may account for the process's growth. */
  public ResidentAccount(ProcessSamples process, TrackedMemory tracked, List<Finding> findings) {
    this.process = process;
    this.tracked = tracked;
    process.samples().forEach((time, event) -> samples.put(time, split(time, event)));
    growth = new ResidentGrowth(process, tracked, findings);
    gap = growth.uncovered();
  }

  /** The growth that only the process's own rise proves, beyond what these findings cover. */
  public static List<Finding> provenFindings(
      ProcessSamples process, TrackedMemory tracked, List<Finding> findings, long recordingStart) {
    return new ResidentGrowth(process, tracked, findings).provenFindings(recordingStart);
  }

  /** The gap that keeps a process from being called clean while it grows for no known reason. */
  public Optional<Gap> gap() {
    return gap;
  }

  /** What could not be checked, and what rose but is no gap. */
  public List<String> notes() {
    return growth.notes();
  }

  public boolean isOf(ProcessSamples other) {
    return process == other;
  }

  /** Without samples, there is nothing to {@link #describe} or to draw. */
  public boolean hasSamples() {
    return !samples.isEmpty();
  }

  public Resident describe(int processes, List<String> runs) {
    Sample first = samples.firstEntry().getValue();
    Sample last = last();
    ToLongFunction<Part> rise = part -> last.known(part) - first.known(part);
    long notable = Math.max(NOTABLE_RISE, (last.residentBytes() - first.residentBytes()) / 10);
    // An untracked part that had no room, or was not yet told from the other, was small.
    Predicate<Part> comparable =
        part ->
            first.has(part == Part.UNTRACKED || part == Part.ANONYMOUS_MAPPINGS ? Part.HEAP : part);
    List<Part> rose =
        Stream.of(Part.values())
            .filter(part -> comparable.test(part) && rise.applyAsLong(part) >= notable)
            .sorted(Comparator.comparingLong(rise).reversed())
            .toList();
    boolean fragmented =
        last.known(Part.MALLOC_FREE) >= Math.max(NOTABLE_FREE_SPACE, last.residentBytes() / 4)
            || growth.ofFreeSpace();
    return new Resident(
        first,
        new Sample(
            last.residentBytes(), last.trackedBytes(), process.committedHeap(), last.parts()),
        rose,
        fragmented,
        processes,
        runs);
  }

  /** A step with no sample of its own has the one before it. */
  public List<Sample> highestOfEachStep(long start, long step, int points) {
    List<Sample> steps = new ArrayList<>();
    for (long from = start; steps.size() < points; from += step) {
      Sample before =
          Objects.requireNonNullElse(samples.floorEntry(from), samples.firstEntry()).getValue();
      Sample highest =
          samples.subMap(from, from + step).values().stream()
              .max(Comparator.comparingLong(Sample::residentBytes))
              .orElse(before);
      steps.add(from > tracked.end() || from + step <= tracked.start() ? Sample.NONE : highest);
    }
    return steps;
  }

  public Sample last() {
    return samples.lastEntry().getValue();
  }

  /**
   * Parts that were counted page by page go first. The others are sizes that may not be wholly
   * resident, so each gets no more than is left. If they leave nothing, the rest is unknown.
   */
  private Sample split(long time, Event.ResidentParts event) {
    long allTracked = tracked.bytesAt(time, source -> true);
    var shares = new Shares(event.resident());
    if (event.mappedFiles() != Amount.UNKNOWN) {
      long ledger = Math.max(0, Math.min(event.heap(), event.heapOverhead()));
      shares.give(
          Part.HEAP, event.heap() == Amount.UNKNOWN ? Amount.UNKNOWN : event.heap() - ledger);
      shares.give(Part.OVERHEAD, ledger);
      shares.give(Part.THREAD_STACKS, event.threadStacks());
      shares.give(Part.MAPPED_FILES, event.mappedFiles());
      shares.give(Part.METASPACE_AND_CODE, event.metaspaceAndCode());
      shares.give(Part.TRACKED, tracked.residentBytesAt(time, event));
      shares.give(Part.OVERHEAD, event.nativeOverhead());
      shares.give(Part.MALLOC_FREE, process.mallocFreeAt(time));
      if (process.knowsMappingsAt(time)) {
        shares.give(Part.ANONYMOUS_MAPPINGS, process.mappingsAt(time, tracked));
      }
      shares.give(Part.UNTRACKED, event.isolatesNativeMemory() ? shares.left : Amount.UNKNOWN);
    }
    return new Sample(event.resident(), allTracked, Amount.UNKNOWN, shares.parts);
  }

  /** Hands out a total. */
  private static final class Shares {
    final Map<Part, Long> parts = new EnumMap<>(Part.class);
    long left;

    Shares(long total) {
      left = total;
    }

    void give(Part part, long bytes) {
      if (bytes != Amount.UNKNOWN && left > 0) {
        long share = Math.min(left, bytes);
        parts.merge(part, share, Long::sum);
        left -= share;
      }
    }
  }
}

package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Resident.Part;
import dev.memwake.analyzer.model.Resident.Sample;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Splits one process's resident size into parts, and says whether what is left over grew. */
final class ResidentAccount {
  static final Comparator<ResidentAccount> BY_CONCERN =
      Comparator.comparing((ResidentAccount account) -> account.gap().isPresent())
          .thenComparingLong(account -> account.last().resident());

  /** Their blocks lie in files, or inside the blocks of another source. */
  private static final Set<String> COUNTED_ELSEWHERE = Set.of("mapping", "netty", "arrow");

  private static final long NOTABLE_RISE = 8 << 20;
  private static final long NOTABLE_FREE_SPACE = 64 << 20;

  private static final long ROOM_FOR_ALL = 1L << 48;

  private final ProcessLog process;
  private final List<RunReplay> runs;
  private final NavigableMap<Long, Sample> samples = new TreeMap<>();
  private final ResidentGrowth growth;

  /** The runs are those of one process, which has samples. */
  ResidentAccount(List<RunReplay> runs) {
    this.runs = runs;
    process = runs.get(0).process;
    NavigableMap<Long, Long> free = process.mallocFree();
    NavigableMap<Long, ResidentGrowth.Level> judged = new TreeMap<>();
    for (long time : process.samples().keySet()) {
      Event.ResidentParts event = process.samples().floorEntry(time).getValue();
      long estimate = free.isEmpty() ? Amount.UNKNOWN : ResidentGrowth.between(free, time, x -> x);
      boolean asked = free.floorKey(time) != null;
      samples.put(time, split(time, event, asked ? estimate : Amount.UNKNOWN, 0));
      // Only changes are judged. So no estimate is cut down to fit, which would hide them, and the
      // first answer on free space must not look like one.
      judged.put(
          time,
          new ResidentGrowth.Level(split(time, event, estimate, ROOM_FOR_ALL), event.untouched()));
    }
    growth = new ResidentGrowth(judged);
  }

  Resident describe(int processes) {
    Sample first = samples.firstEntry().getValue();
    Sample last = last();
    ToLongFunction<Part> rise = part -> last.known(part) - first.known(part);
    long notable = Math.max(NOTABLE_RISE, (last.resident() - first.resident()) / 10);
    List<Part> rose =
        Stream.of(Part.values())
            .filter(part -> first.parts().containsKey(part) && rise.applyAsLong(part) >= notable)
            .sorted(Comparator.comparingLong(rise).reversed())
            .toList();
    boolean fragmented =
        last.known(Part.MALLOC_FREE) >= Math.max(NOTABLE_FREE_SPACE, last.resident() / 4)
            || growth.ofFreeSpace();
    return new Resident(
        first,
        new Sample(last.resident(), last.tracked(), process.committedHeap(), last.parts()),
        rose,
        fragmented,
        processes);
  }

  /** The gap that keeps a process from being called clean while it grows for no known reason. */
  Optional<Gap> gap() {
    if (runs.stream().allMatch(run -> run.duration() < GrowthJudge.SHORTEST_NANOS)) {
      return Optional.empty();
    }
    boolean tracksMalloc = process.samples().lastEntry().getValue().tracksMalloc();
    // The blocks of malloc may join the ledger only when the recording ends.
    long joinedLate = tracksMalloc ? tracked(Long.MAX_VALUE, source -> true) - last().tracked() : 0;
    return growth
        .unexplained(Math.max(0, joinedLate))
        .map(rise -> Gap.hiding(Gap.UNTRACKED_GROWTH, explain(rise, tracksMalloc)));
  }

  /** A step with no sample of its own has the one before it. */
  List<Sample> highestOfEachStep(long start, long step, int points) {
    long began = runs.stream().mapToLong(run -> run.footprint.start).min().orElseThrow();
    long ended = runs.stream().mapToLong(run -> run.end).max().orElseThrow();
    List<Sample> steps = new ArrayList<>();
    for (long from = start; steps.size() < points; from += step) {
      Sample before =
          Objects.requireNonNullElse(samples.floorEntry(from), samples.firstEntry()).getValue();
      Sample highest =
          samples.subMap(from, from + step).values().stream()
              .max(Comparator.comparingLong(Sample::resident))
              .orElse(before);
      steps.add(from > ended || from + step <= began ? Sample.NONE : highest);
    }
    return steps;
  }

  private Sample last() {
    return samples.lastEntry().getValue();
  }

  private String explain(Growth rise, boolean tracksMalloc) {
    return "Native memory that no tracked block explains rose by "
        + Units.size(rise.perSecond())
        + " a second for "
        + Units.time(rise.over())
        + ", to "
        + Units.size((double) last().known(Part.UNTRACKED))
        + ". "
        + (process.mallocFree().isEmpty()
            ? "This JVM cannot tell malloc's free space from it, so it may be fragmentation. "
            : "")
        + (tracksMalloc
            ? "malloc=on sees no mmap, no allocator that is linked statically, and not the JVM's"
                + " own memory. For the last, run with -XX:NativeMemoryTracking=summary."
            : "To see which C code keeps it, run again with the agent's option malloc=on, as in"
                + " -javaagent:memwake.jar=malloc=on,file=leaks.jfr.");
  }

  /**
   * Parts that were counted page by page go first. The others are sizes that may not be wholly
   * resident, so each gets no more than is left.
   */
  private Sample split(long time, Event.ResidentParts event, long mallocFree, long extraRoom) {
    long tracked = tracked(time, source -> true);
    if (event.heap() == Amount.UNKNOWN && event.mappedFiles() == Amount.UNKNOWN) {
      return new Sample(event.resident(), tracked, Amount.UNKNOWN, Map.of());
    }
    var shares = new Shares(event.resident() + extraRoom);
    long ledger = Math.max(0, Math.min(event.heap(), event.heapOverhead()));
    shares.give(Part.HEAP, event.heap() == Amount.UNKNOWN ? Amount.UNKNOWN : event.heap() - ledger);
    shares.give(Part.OVERHEAD, ledger);
    shares.give(Part.THREAD_STACKS, event.threadStacks());
    shares.give(Part.MAPPED_FILES, event.mappedFiles());
    shares.give(Part.METASPACE_AND_CODE, event.metaspaceAndCode());
    shares.give(Part.TRACKED, tracked(time, source -> !COUNTED_ELSEWHERE.contains(source)));
    shares.give(Part.OVERHEAD, event.nativeOverhead());
    shares.give(Part.MALLOC_FREE, mallocFree);
    if (event.heap() != Amount.UNKNOWN && event.metaspaceAndCode() != Amount.UNKNOWN) {
      shares.give(Part.UNTRACKED, shares.left);
    }
    return new Sample(event.resident(), tracked, Amount.UNKNOWN, shares.parts);
  }

  private long tracked(long time, Predicate<String> sources) {
    double bytes =
        runs.stream()
            .flatMap(run -> run.footprint.bySource().entrySet().stream())
            .filter(source -> sources.test(source.getKey()))
            .mapToDouble(source -> source.getValue().at(time))
            .sum();
    return Math.max(0, Math.round(bytes));
  }

  /** Hands out a total. */
  private static final class Shares {
    final Map<Part, Long> parts = new EnumMap<>(Part.class);
    long left;

    Shares(long total) {
      left = total;
    }

    void give(Part part, long bytes) {
      if (bytes != Amount.UNKNOWN) {
        long share = Math.min(left, bytes);
        parts.merge(part, share, Long::sum);
        left -= share;
      }
    }
  }
}

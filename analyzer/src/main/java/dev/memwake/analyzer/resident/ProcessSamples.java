package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.SourceNames;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** What one JVM says of its own size. */
public final class ProcessSamples {
  private static final int MOST_SAMPLES = 4096;

  /** The agent's default, for recordings that do not state theirs. */
  private static final long USUAL_QUARANTINE = 64 << 20;

  private final Event.Jvm jvm;
  private final NavigableMap<Long, Event.ResidentParts> measured = new TreeMap<>();

  /** The JDK's own samples, which have no parts. */
  private final NavigableMap<Long, Event.ResidentParts> totals = new TreeMap<>();

  private final NavigableMap<Long, Long> mallocFree = new TreeMap<>();
  private final NavigableMap<Long, Long> outsideMalloc = new TreeMap<>();
  private final NavigableMap<Long, Map<String, Long>> jvmCategories = new TreeMap<>();
  private final NavigableMap<Long, Long> heapAfterGc = new TreeMap<>();
  private Event.HeapSize heap = new Event.HeapSize(0, Amount.UNKNOWN, Amount.UNKNOWN);
  private boolean dead;

  public ProcessSamples(Event.Jvm jvm) {
    this.jvm = jvm;
  }

  public Event.Jvm jvm() {
    return jvm;
  }

  public void add(List<Event> events, ChunkSpan chunk) {
    for (Event event : events) {
      if (event instanceof Event.ResidentParts parts) {
        measured.put(chunk.clamp(parts.time()), parts);
        if (parts.mallocFree() != Amount.UNKNOWN) {
          mallocFree.put(chunk.clamp(parts.time()), parts.mallocFree());
        }
        if (parts.mallocTotal() > 0 && parts.isolatesNativeMemory()) {
          long ifAllWereTouched = parts.nativeMemory() + Math.max(0, parts.trackedUntouched());
          outsideMalloc.put(chunk.clamp(parts.time()), ifAllWereTouched - parts.mallocTotal());
        }
        if (!parts.jvmCategories().isEmpty()) {
          jvmCategories.put(chunk.clamp(parts.time()), parts.jvmCategories());
        }
      } else if (event instanceof Event.ResidentSize size) {
        totals.put(
            chunk.clamp(size.time()), Event.ResidentParts.totalOnly(size.time(), size.bytes()));
      } else if (event instanceof Event.HeapSize size) {
        heap = size.time() >= heap.time() ? size : heap;
        if (size.usedAfterGc() != Amount.UNKNOWN) {
          heapAfterGc.put(chunk.clamp(size.time()), size.usedAfterGc());
        }
      }
    }
    List.of(measured, totals, mallocFree, outsideMalloc, jvmCategories, heapAfterGc)
        .forEach(ProcessSamples::thin);
  }

  public void forgetBefore(long time) {
    List.of(measured, totals, mallocFree, jvmCategories, heapAfterGc)
        .forEach(samples -> samples.headMap(time).clear());
  }

  /** Notes that no advice may need a live process. */
  public void noteDeath() {
    dead = true;
  }

  boolean isDead() {
    return dead;
  }

  /** The most released memory that Memwake may hold back. */
  public long quarantine() {
    long stated =
        measured.isEmpty() ? Amount.UNKNOWN : measured.lastEntry().getValue().quarantine();
    return stated == Amount.UNKNOWN ? USUAL_QUARANTINE : stated;
  }

  /** Whether malloc was tracked only because the process grew. */
  public boolean startedMallocItself() {
    return measured.values().stream()
        .anyMatch(each -> each.malloc() == Event.MallocTracking.STARTED);
  }

  /** The category of Native Memory Tracking that gained most from a time on, with its gain. */
  Optional<Map.Entry<String, Long>> mostRisenCategory(long from) {
    Map.Entry<Long, Map<String, Long>> first = jvmCategories.ceilingEntry(from);
    if (first == null) {
      return Optional.empty();
    }
    Map<String, Long> gains = new TreeMap<>(jvmCategories.lastEntry().getValue());
    gains.replaceAll((name, bytes) -> bytes - first.getValue().getOrDefault(name, 0L));
    gains.remove("Java Heap");
    return gains.entrySet().stream().max(Map.Entry.comparingByValue());
  }

  /** The bytes of the Java heap that were in use after each collection, by time. */
  NavigableMap<Long, Long> heapAfterGc() {
    return heapAfterGc;
  }

  /** By time. */
  NavigableMap<Long, Event.ResidentParts> samples() {
    return measured.isEmpty() ? totals : measured;
  }

  /** Up to the sample that is nearest to this time. */
  NavigableMap<Long, Event.ResidentParts> samplesUntil(long time) {
    Long before = samples().floorKey(time);
    Long after = samples().higherKey(time);
    boolean afterIsNearer = before != null && after != null && after - time < time - before;
    return new TreeMap<>(samples().headMap(afterIsNearer ? after : time, true));
  }

  boolean knowsMallocFree() {
    return !mallocFree.isEmpty();
  }

  /** It is measured less often than the other parts, and is unknown until then. */
  long mallocFreeAt(long time) {
    return mallocFree.floorKey(time) == null ? Amount.UNKNOWN : estimatedMallocFree(time);
  }

  /**
   * The first measurement also stands for the time before it, so that it is not taken for a rise.
   */
  long estimatedMallocFree(long time) {
    return knowsMallocFree() ? interpolate(mallocFree, time, bytes -> bytes) : 0;
  }

  boolean knowsMappingsAt(long time) {
    return outsideMalloc.floorKey(time) != null;
  }

  /**
   * The resident anonymous memory that is neither malloc's nor a tracked mapping. It is a lower
   * bound, since malloc's memory need not be wholly resident. The first measurement stands for
   * before.
   */
  long mappingsAt(long time, TrackedMemory tracked) {
    if (outsideMalloc.isEmpty()) {
      return 0;
    }
    long measured = Math.min(Math.max(time, outsideMalloc.firstKey()), outsideMalloc.lastKey());
    long all = interpolate(outsideMalloc, measured, bytes -> bytes);
    return Math.max(0, all - tracked.bytesAt(measured, SourceNames.MMAP::equals));
  }

  /** As the last collection left it, or {@link Amount#UNKNOWN}. */
  long committedHeap() {
    return heap.bytes();
  }

  /** A figure at a time, on the line between the samples round it. */
  static <T> long interpolate(NavigableMap<Long, T> samples, long time, ToLongFunction<T> figure) {
    var before = Objects.requireNonNullElse(samples.floorEntry(time), samples.firstEntry());
    var after = Objects.requireNonNullElse(samples.ceilingEntry(time), samples.lastEntry());
    long from = figure.applyAsLong(before.getValue());
    long to = figure.applyAsLong(after.getValue());
    double share =
        (time - before.getKey()) / (double) Math.max(1, after.getKey() - before.getKey());
    return from + Math.round(share * (to - from));
  }

  /** Leaves evenly spaced samples, with the first and the last. */
  private static void thin(NavigableMap<Long, ?> samples) {
    if (samples.size() <= MOST_SAMPLES) {
      return;
    }
    long first = samples.firstKey();
    long spacing = 1 + (samples.lastKey() - first) / (MOST_SAMPLES / 2);
    Set<Long> taken = new HashSet<>();
    samples.headMap(samples.lastKey()).keySet().removeIf(at -> !taken.add((at - first) / spacing));
  }
}

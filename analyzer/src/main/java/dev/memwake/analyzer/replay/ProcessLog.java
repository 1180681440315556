package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** What one JVM says of its own size. */
final class ProcessLog {
  private static final int MOST_SAMPLES = 4096;

  final Event.Jvm jvm;
  private final NavigableMap<Long, Event.ResidentParts> measured = new TreeMap<>();

  /** The JDK's own samples, which have no parts. */
  private final NavigableMap<Long, Event.ResidentParts> totals = new TreeMap<>();

  private final NavigableMap<Long, Long> mallocFree = new TreeMap<>();
  private Event.HeapSize heap = new Event.HeapSize(0, Amount.UNKNOWN);

  ProcessLog(Event.Jvm jvm) {
    this.jvm = jvm;
  }

  void add(List<Event> events, ChunkSpan chunk) {
    for (Event event : events) {
      if (event instanceof Event.ResidentParts parts) {
        measured.put(chunk.clamp(parts.time()), parts);
        if (parts.mallocFree() != Amount.UNKNOWN) {
          mallocFree.put(chunk.clamp(parts.time()), parts.mallocFree());
        }
      } else if (event instanceof Event.ResidentSize size) {
        totals.put(chunk.clamp(size.time()), withoutParts(size));
      } else if (event instanceof Event.HeapSize size && size.time() >= heap.time()) {
        heap = size;
      }
    }
    List.of(measured, totals, mallocFree).forEach(ProcessLog::thin);
  }

  boolean hasSamples() {
    return !samples().isEmpty();
  }

  /** By time. */
  NavigableMap<Long, Event.ResidentParts> samples() {
    return measured.isEmpty() ? totals : measured;
  }

  /** By time. It is measured less often than the other parts. */
  NavigableMap<Long, Long> mallocFree() {
    return mallocFree;
  }

  /** As the last collection left it, or {@link Amount#UNKNOWN}. */
  long committedHeap() {
    return heap.bytes();
  }

  private static Event.ResidentParts withoutParts(Event.ResidentSize size) {
    long none = Amount.UNKNOWN;
    return new Event.ResidentParts(
        size.time(), size.bytes(), none, none, none, none, 0, none, none, none, false);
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

package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one JVM says of its own size. */
final class ProcessLog {
  final Event.Jvm jvm;

  private Event.@Nullable ResidentSize first;
  private Event.@Nullable ResidentSize last;
  private Event.HeapSize heap = new Event.HeapSize(0, 0);
  private @Nullable Curve resident;

  ProcessLog(Event.Jvm jvm) {
    this.jvm = jvm;
  }

  void add(List<Event> events, ChunkSpan chunk) {
    List<Event.ResidentSize> samples = new ArrayList<>();
    for (Event event : events) {
      if (event instanceof Event.ResidentSize size) {
        samples.add(new Event.ResidentSize(chunk.clamp(size.time()), size.bytes()));
      } else if (event instanceof Event.HeapSize size && size.time() >= heap.time()) {
        heap = size;
      }
    }
    samples.sort(Comparator.comparingLong(Event.ResidentSize::time));
    for (Event.ResidentSize sample : samples) {
      if (resident == null) {
        resident = Curve.ceiling(sample.time());
        first = sample;
      }
      resident.move(sample.time(), sample.bytes() - resident.level());
      last = sample;
    }
  }

  /** The most resident bytes between these times, or zero if the recording has no sample. */
  double highest(long from, long to) {
    return resident == null ? 0 : resident.highest(from, to);
  }

  /** The first and the last sample beside what these runs of the process tracked, if it has any. */
  Optional<Resident> resident(List<RunReplay> runs) {
    if (first == null || last == null) {
      return Optional.empty();
    }
    return Optional.of(new Resident(sample(first, runs, 0), sample(last, runs, heap.bytes())));
  }

  private static Resident.Sample sample(Event.ResidentSize size, List<RunReplay> runs, long heap) {
    double tracked =
        runs.stream()
            .flatMap(run -> run.footprint.bySource().values().stream())
            .mapToDouble(curve -> curve.highest(size.time(), size.time()))
            .sum();
    return new Resident.Sample(size.bytes(), Math.round(tracked), heap);
  }
}

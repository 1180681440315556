package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.ObjectCursor;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.NativeStack;
import dev.memwake.analyzer.resident.ProcessSamples;
import dev.memwake.format.MallocPairing;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The run of one JVM that async-profiler recorded by itself, without Memwake's agent. */
final class MallocReplay extends RunReplay implements MallocPairing.Blocks<long[]> {
  /** Chunks of one session follow each other more closely than this. */
  private static final long SEAM_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The JVM's compilers and class metadata take a few megabytes as any program warms up. */
  private static final double JVM_WARM_UP_BYTES = 8 << 20;

  private final IntObjectHashMap<Origin> byStack = new IntObjectHashMap<>();

  private final Set<Gap> gaps = new LinkedHashSet<>();
  private final KnownCode code;
  private long interval;
  private boolean sawFree;
  private boolean broken;
  private boolean lastChunkWhole;

  MallocReplay(int number, ProcessSamples process, long start, KnownCode code) {
    super("malloc-" + number, process, new ArrayList<>(), start);
    this.code = code;
  }

  void endChunk(PendingMallocs events, ChunkSpan chunk, List<Event> jvmEvents) {
    for (Event event : jvmEvents) {
      if (event instanceof Event.MallocInterval setting) {
        interval = setting.bytes();
      }
    }
    if (Math.abs(chunk.start() - end) > SEAM_NANOS) {
      startAfresh(chunk);
    }
    end = Math.max(end, chunk.end());
    for (ObjectCursor<NativeStack> stack : events.stacks.values()) {
      if (!byStack.containsKey(stack.value.id())) {
        addOrigin(stack.value);
      }
    }
    events.forgetStacks();
    var pairing = new MallocPairing<>(this, interval);
    events.pending.drain(
        row -> table.prefetch(row[PendingMallocs.ADDRESS]),
        row ->
            pairing.accept(
                chunk.clamp(row[PendingMallocs.TIME]),
                row[PendingMallocs.ADDRESS],
                row[PendingMallocs.SIZE],
                row));
    lastChunkWhole = chunk.whole();
  }

  @Override
  public void begin(long time, long address, long size, float weight, long[] row) {
    Origin origin = byStack.get((int) row[PendingMallocs.STACK]);
    var block = new BlockTable.Entry(address, time, address, size, weight, origin);
    table.put(block);
    origin.allocated.add(weight, block.bytes());
    footprint.move(origin, time, weight, block.bytes());
  }

  @Override
  public void free(long time, long address, long[] row) {
    sawFree = true;
    end(time, address);
  }

  @Override
  public void end(long time, long address) {
    BlockTable.Entry entry = table.remove(address);
    if (entry != null) {
      footprint.move(entry.origin(), time, -entry.weight(), -entry.bytes());
      if (entry.origin().trend != null) {
        entry.origin().trend.noteFree(time - entry.birth(), entry.weight(), entry.bytes());
      }
    }
  }

  /** Any block may have been freed in the time that is missing, so none is kept. */
  private void startAfresh(ChunkSpan chunk) {
    table.all().forEach(entry -> end(end, entry.address()));
    broken = true;
    gaps.add(
        Gap.hiding(
            "not-contiguous",
            chunk.file()
                + " has a chunk from async-profiler that does not follow the one before it, so"
                + " earlier blocks are left out. Analyze each session on its own."));
  }

  private void addOrigin(NativeStack stack) {
    var site = new MallocSite(stack, code);
    var origin = new Origin(origins.size());
    origin.description = site.description(interval > 1);
    origin.collected = site.isFreedByTheGc();
    origin.overhead = site.isTheJvmsOwn();
    byStack.put(stack.id(), origin);
    origins.add(origin);
  }

  @Override
  Run.Tracker tracker() {
    return Run.Tracker.ASYNC_PROFILER;
  }

  @Override
  Run.Ending ending() {
    return lastChunkWhole ? Run.Ending.RUNNING : Run.Ending.UNKNOWN;
  }

  @Override
  List<Gap> gaps() {
    List<Gap> all = new ArrayList<>(gaps);
    if (!sawFree) {
      all.add(
          Gap.hiding(
              "no-frees",
              "async-profiler recorded no free, so every block looks live and growth cannot be"
                  + " judged. Record without its nofree option."));
    }
    return all;
  }

  @Override
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    notes.add(
        "async-profiler does not say who owns a block or whether the process exited, so its blocks"
            + " were judged only for growth.");
    if (interval > 1) {
      notes.add(
          String.format(
              Locale.ROOT,
              "async-profiler kept one malloc in every %,d bytes. Its figures are scaled to estimates.",
              interval));
    }
    return notes;
  }

  @Override
  List<Finding> recordedFindings() {
    return List.of();
  }

  @Override
  boolean lostEvents() {
    return broken;
  }

  @Override
  double noise(SiteTrend trend) {
    if (!sawFree) {
      return Double.POSITIVE_INFINITY;
    }
    return trend.key.pool() ? JVM_WARM_UP_BYTES : 0;
  }
}

package dev.memwake.agent.source.malloc;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.PriorityQueue;

/**
 * A finished file of the embedded profiler's, which gives its mallocs and frees in the order of
 * time. The JDK's {@code RecordingFile} would put every stack on the program's heap.
 *
 * <p>The profiler writes each of its buffers whole, so the file is a series of sorted runs. They
 * are merged where they lie, with only the next event of each on the heap.
 */
final class ProfilerFile implements Closeable {
  // Places in the header of the file's one chunk.
  private static final int CHECKPOINT_POSITION = 16;
  private static final int START_TICKS = 48;
  private static final int HEADER_BYTES = 68;

  /** A file that has more is merged in parts, and a few frees at their seams come too early. */
  private static final int MOST_RUNS = 1 << 15;

  private static final int EVENTS_PER_CHECK = 1 << 14;

  /** Takes an event, with the index of its thread in the pools. It must not keep the event. */
  interface Visitor {
    void visit(MallocEvent event, int thread) throws IOException;
  }

  private final PagedFile in;
  private final Runnable meanwhile;
  private final long eventsEnd;
  private final ConstantPools pools;
  private long eventsRead;

  /** While it reads events, it runs {@code meanwhile} every few milliseconds. */
  ProfilerFile(Path path, Runnable meanwhile) throws IOException {
    this.meanwhile = meanwhile;
    in = new PagedFile(path);
    try {
      in.seek(CHECKPOINT_POSITION);
      eventsEnd = in.readFixedLong();
      in.seek(START_TICKS);
      pools = new ConstantPools(in, eventsEnd, in.readFixedLong());
    } catch (IOException damaged) {
      in.close();
      throw damaged;
    }
  }

  ConstantPools pools() {
    return pools;
  }

  /**
   * Leaves out the events of forked processes, whose threads are not in the pools. A fork also
   * writes its copy of what this process had buffered, so such an event comes twice in a row.
   */
  void forEachEvent(Visitor visitor) throws IOException {
    var runs = new PriorityQueue<MallocEvent>(ProfilerFile::compare);
    for (long position = HEADER_BYTES; position < eventsEnd; ) {
      position = findRuns(position, runs);
      while (!runs.isEmpty()) {
        visitWhileEarliest(runs, position, visitor);
      }
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** Adds the first event of each run, and returns the position at which the last run ends. */
  private long findRuns(long from, PriorityQueue<MallocEvent> runs) throws IOException {
    MallocEvent event = new MallocEvent();
    long position = from;
    long previousTime = Long.MAX_VALUE;
    while (runs.size() < MOST_RUNS && readNext(event, position, eventsEnd)) {
      position = event.end;
      boolean beginsRun = event.time < previousTime;
      previousTime = event.time;
      if (beginsRun) {
        runs.add(event);
        event = new MallocEvent();
      }
    }
    return runs.size() < MOST_RUNS ? eventsEnd : position;
  }

  private void visitWhileEarliest(PriorityQueue<MallocEvent> runs, long end, Visitor visitor)
      throws IOException {
    MallocEvent event = runs.remove();
    MallocEvent rival = runs.peek();
    do {
      int thread = pools.findThread(event.threadId);
      if (thread >= 0) {
        visitor.visit(event, thread);
      }
      long time = event.time;
      if (!readNext(event, event.end, end) || event.time < time) {
        return;
      }
    } while (rival == null || compare(event, rival) < 0);
    runs.add(event);
  }

  /** Reads the first malloc or free between two positions, if there is one. */
  private boolean readNext(MallocEvent event, long from, long to) throws IOException {
    if (++eventsRead % EVENTS_PER_CHECK == 0) {
      meanwhile.run();
    }
    for (long position = from; position < to; position = event.end) {
      if (event.read(in, position)) {
        return true;
      }
      if (event.end <= position) {
        throw new IOException("an event has no size");
      }
    }
    return false;
  }

  private static int compare(MallocEvent a, MallocEvent b) {
    return a.time != b.time ? Long.compare(a.time, b.time) : Long.compare(a.end, b.end);
  }
}

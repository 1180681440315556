package dev.memwake.agent.hooks;

import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fate;
import dev.memwake.internal.ledger.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A thread-local has no moment at which the program could close its value. So a handle that one
 * holds when its thread ends, and that has a cleaner, is rightly left to that cleaner. What the
 * main thread keeps there was meant to last as long as the program.
 */
public final class EndingThreads {
  private static final int MOST_PER_THREAD = 32;

  private final Recorder recorder;
  private final Thread main = Thread.currentThread();
  private final ObjectTable<List<Entry>> handles = new ObjectTable<>();

  EndingThreads(Recorder recorder) {
    this.recorder = recorder;
  }

  /**
   * Notes a handle that the calling thread has made. Only its oldest few are kept, as a
   * thread-local is set early.
   */
  void add(Entry entry) {
    List<Entry> known = handles.get(Thread.currentThread());
    if (known == null) {
      known = new ArrayList<>(2);
      handles.put(Thread.currentThread(), known);
    }
    known.removeIf(each -> !each.isLive() || each.origin().isSettled());
    if (known.size() < MOST_PER_THREAD) {
      known.add(entry);
    }
  }

  public boolean mayHoldBlocks(Object thread) {
    return thread == main || handles.get(thread) != null;
  }

  /** Call it while the thread still has its thread-locals. */
  public void ending(Thread thread) {
    List<Entry> known = Objects.requireNonNullElse(handles.get(thread), List.of());
    if (thread == main) {
      known = recorder.ledger().origins().liveEntries(Origin::needsRelease);
    }
    recorder
        .verdicts()
        .inThreadLocalsOf(thread, known.stream().filter(Entry::isLive).toList())
        .forEach(entry -> recorder.ledger().settle(entry, Fate.KEPT_BY_THREAD_LOCAL));
  }
}

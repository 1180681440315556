package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.event.Event;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** What a ledger's events say that could explain a crash. */
final class CrashBook {
  /** More than the recorder keeps inaccessible. An older address has most likely been reused. */
  private static final int MOST_REVOKED = 1 << 14;

  final Queue<Event.Revoke> revoked =
      new PriorityQueue<>(Comparator.comparingLong(Event.Revoke::time));
  Event.Program program = new Event.Program(0, 0, List.of());
  Event.@Nullable Crash crash;

  void add(Event.Revoke revoke) {
    revoked.add(revoke);
    if (revoked.size() > MOST_REVOKED) {
      revoked.remove();
    }
  }

  /** JFR writes two events, of which one has the thread. */
  void add(Event.Crash event) {
    if (crash == null || event.thread() != null) {
      crash = event;
    }
  }
}

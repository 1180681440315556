package dev.memwake.agent.source.jdk;

import dev.memwake.format.HeldBy;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A running thread. Its owner is its pool, or else the {@code Thread} itself. */
final class ThreadEntry extends Entry {
  /** What keeps it running, for when no field is known to hold it. */
  volatile @Nullable String reason;

  final boolean pooled;

  ThreadEntry(Birth birth, ThreadPools.@Nullable Pool pool) {
    super(birth, 0);
    this.pooled = pool != null;
    if (pool != null) {
      reason = "its own " + pool.executor().getClass().getName() + ", which was not shut down";
    }
  }

  /** The JDK holds every thread, and a thread its pool, so such a path tells nothing. */
  @Override
  public @Nullable HeldBy heldBy(@Nullable HeldBy found) {
    if (found != null && !found.isLost() && !isTheJdks(found)) {
      return found;
    }
    String known = reason;
    return known == null ? null : new HeldBy(List.of(known));
  }

  private boolean isTheJdks(HeldBy path) {
    // Whatever the thread waits on holds it too, and tells as little.
    String last = path.steps().get(path.steps().size() - 1);
    return (!pooled && last.startsWith("java.util.concurrent.") && !last.contains(".atomic."))
        || path.steps().get(0).equals(HeldBy.THREAD)
        || path.text().contains("java.lang.ThreadGroup.")
        || path.text().contains("jdk.internal.vm.");
  }
}

package dev.memwake.internal.ledger;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/** How far the JVM's orderly exit has got, and what sources want done before its verdicts. */
public final class Exit {
  final List<Runnable> beforeCollection = new CopyOnWriteArrayList<>();
  final List<Runnable> afterCollection = new CopyOnWriteArrayList<>();

  /** The releases that cleaners and finalizers have made since it began. */
  final LongAdder cleanerReleases = new LongAdder();

  private final AtomicBoolean begun = new AtomicBoolean();

  Exit() {}

  /** Runs a step before the collection that settles what is reachable. */
  public void beforeCollection(Runnable step) {
    beforeCollection.add(step);
  }

  /** Runs a step after it, and before any live block is judged. */
  public void afterCollection(Runnable step) {
    afterCollection.add(step);
  }

  /** Returns false if it had begun before. */
  boolean begin() {
    return begun.compareAndSet(false, true);
  }

  public boolean hasBegun() {
    return begun.get();
  }
}

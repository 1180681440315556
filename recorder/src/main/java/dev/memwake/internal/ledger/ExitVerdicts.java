package dev.memwake.internal.ledger;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Judges the blocks that are still live when the JVM exits in order. */
public final class ExitVerdicts {
  private static final long CLEANER_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final int MOST_CLEANER_PAUSES = 40;

  private final Ledger ledger;

  public ExitVerdicts(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Whether any live block would be a leak if the JVM exited now. */
  public boolean anyUnreleased() {
    for (Origin origin : ledger.origins().all()) {
      if (origin.standing().needsRelease() && origin.hasLiveEntries()) {
        return true;
      }
    }
    return false;
  }

  /** Gives each origin its last state and reports the leaks. Only the first call does anything. */
  public void settle() {
    ledger.reportOrphans();
    if (!ledger.exit().begin()) {
      return;
    }
    ledger.exit().beforeCollection.forEach(Runnable::run);
    long lastBeforeExit = ledger.lastId();
    boolean collected = anyUndecided() && collectGarbage();
    ledger.exit().afterCollection.forEach(Runnable::run);
    List<Origin> origins = ledger.origins().all();
    Habits habits = new Habits(origins);
    for (Origin origin : origins) {
      if (origin.standing() == Standing.COLLECTED || habits.leavesToCleaner(origin)) {
        if (collected) {
          separateGarbage(origin);
        }
      } else if (origin.standing().needsRelease()) {
        judgeUnreleased(origin, habits, lastBeforeExit);
      }
    }
  }

  private void judgeUnreleased(Origin origin, Habits habits, long lastBeforeExit) {
    if (habits.mayFreeUnseen(origin)) {
      origin.settleAs("possibly-leaked");
      return;
    }
    for (Entry entry : origin.liveEntries()) {
      // A daemon thread that is still at work has had no time to release its newest block.
      if (entry.id() > lastBeforeExit || entry.isInDoubt()) {
        ledger.excuse(entry);
      } else {
        judgeUnreleased(entry);
        origin.settleAs("leaked");
      }
    }
  }

  private void judgeUnreleased(Entry entry) {
    if (entry.isKeptForReuse()) {
      ledger.move(entry, Standing.POOL);
    } else {
      ledger.countLeakAtExit(entry);
    }
  }

  private boolean anyUndecided() {
    for (Origin origin : ledger.origins().all()) {
      if (origin.standing() == Standing.COLLECTED && origin.hasLiveEntries()) {
        return true;
      }
    }
    return anyUnreleased();
  }

  /**
   * Collects, then lets cleaners and finalizers run, since a program may rely on its own to free
   * memory. Returns false if the JVM ignores requests for a collection.
   */
  private boolean collectGarbage() {
    WeakReference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    boolean collected = canary.refersTo(null);
    for (int pause = 0; pause < MOST_CLEANER_PAUSES; pause++) {
      long before = ledger.exit().cleanerReleases.sum();
      LockSupport.parkNanos(CLEANER_PAUSE);
      if (ledger.exit().cleanerReleases.sum() == before) {
        break;
      }
    }
    return collected;
  }

  private void separateGarbage(Origin origin) {
    for (Entry entry : origin.liveEntries()) {
      Owners.Watch watch = entry.watch;
      if (watch != null && watch.isCollected()) {
        ledger.move(entry, Standing.GARBAGE);
      }
    }
    origin.settleAs("reachable");
  }
}

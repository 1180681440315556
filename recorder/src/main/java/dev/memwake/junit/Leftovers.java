package dev.memwake.junit;

import dev.memwake.internal.ledger.Cause;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Habits;
import dev.memwake.internal.ledger.Kind;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Decides which of the blocks that are live at a test's end are leaks. */
final class Leftovers {
  private static final long FIRST_PAUSE = TimeUnit.MICROSECONDS.toNanos(200);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

  /** Most late releases have come by then, and save the cost of a closer look. */
  private static final long BEFORE_CLOSER_LOOK = TimeUnit.MILLISECONDS.toNanos(50);

  private final Ledger ledger;
  private final Suppressions suppressions;
  private final long patience;

  Leftovers(Ledger ledger, Suppressions suppressions, long waitMillis) {
    this.ledger = ledger;
    this.suppressions = suppressions;
    this.patience = TimeUnit.MILLISECONDS.toNanos(waitMillis);
  }

  /** Gives other threads a moment to release what is live. It costs nothing if nothing is. */
  void await(Supplier<List<Origin>> origins) {
    long first = Math.min(BEFORE_CLOSER_LOOK, patience / 2);
    List<Origin> left = awaitFor(origins, first);
    List<Entry> entries = entriesOf(left);
    // A program may leave raw memory to a cleaner of its own, or keep a handle for reuse.
    if (left.stream().anyMatch(origin -> origin.nature().type() == null)
        || entries.stream().anyMatch(Entry::isKeptForReuse)) {
      System.gc();
    }
    if (!entries.isEmpty() && !entries.stream().allMatch(isKept())) {
      awaitFor(origins, patience - first);
    }
  }

  void awaitWhile(BooleanSupplier anyLive) {
    pauseWhile(anyLive, patience);
  }

  /** Records the leaks. Returns the origins of blocks that are still in use, to be judged later. */
  List<Origin> judge(List<Origin> origins) {
    recordAll(ledger, origins.stream().filter(Origin::isExpectedToLeak).toList());
    List<Origin> suspects = suspects(origins);
    if (suspects.isEmpty()) {
      return suspects;
    }
    entriesOf(suspects).stream().filter(isKept().negate()).forEach(entry -> record(ledger, entry));
    return suspects.stream().filter(Origin::hasLiveEntries).toList();
  }

  /** The blocks that would be leaks if they were a test's. */
  List<Entry> leaksAmong(List<Origin> origins) {
    return entriesOf(suspects(origins)).stream().filter(isKept().negate()).toList();
  }

  static void recordAll(Ledger ledger, List<Origin> origins) {
    entriesOf(origins.stream().filter(origin -> origin.standing().needsRelease()).toList())
        .forEach(entry -> record(ledger, entry));
  }

  private List<Origin> awaitFor(Supplier<List<Origin>> origins, long nanos) {
    pauseWhile(() -> !suspects(origins.get()).isEmpty(), nanos);
    return suspects(origins.get());
  }

  private static void pauseWhile(BooleanSupplier anyLive, long nanos) {
    // An interrupt that the test left behind would turn each pause into a spin.
    boolean interrupted = Thread.interrupted();
    long start = System.nanoTime();
    long pause = FIRST_PAUSE;
    while (anyLive.getAsBoolean() && System.nanoTime() - start < nanos) {
      LockSupport.parkNanos(pause);
      pause = Math.min(2 * pause, LONGEST_PAUSE);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private List<Origin> suspects(List<Origin> origins) {
    List<Origin> unreleased =
        origins.stream()
            .filter(origin -> origin.standing().needsRelease() && origin.hasLiveEntries())
            .filter(origin -> !origin.isExpectedToLeak())
            .filter(origin -> !suppressions.hide(Kind.LEAK, origin.stack()))
            .toList();
    if (unreleased.isEmpty()) {
      return unreleased;
    }
    Habits habits = new Habits(ledger.origins().all());
    return unreleased.stream()
        .filter(origin -> !habits.leavesToCleaner(origin) && !habits.mayFreeUnseen(origin))
        .toList();
  }

  private Predicate<Entry> isKept() {
    Set<Entry> inUse = ledger.scopes().inUse();
    return entry -> entry.isKeptForReuse() || inUse.contains(entry);
  }

  private static void record(Ledger ledger, Entry entry) {
    ledger.reportLeak(entry, Cause.CHECKPOINT, null);
  }

  private static List<Entry> entriesOf(List<Origin> origins) {
    List<Entry> entries = new ArrayList<>();
    origins.forEach(origin -> entries.addAll(origin.liveEntries()));
    return entries;
  }
}

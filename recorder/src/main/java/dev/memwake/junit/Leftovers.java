package dev.memwake.junit;

import dev.memwake.format.Cause;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.verdict.BoundedWait;
import dev.memwake.internal.verdict.Ruling;
import dev.memwake.internal.verdict.VerdictPoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Has the blocks that are live at a test's end judged, and records those that are leaks. */
final class Leftovers {
  /** Most late releases have come by then, and save the cost of a search. */
  private static final Duration BEFORE_SEARCH = Duration.ofMillis(50);

  private final Ledger ledger = Recorder.get().ledger();
  private final Suppressions suppressions;
  private final Duration patience;

  Leftovers(Suppressions suppressions, Duration patience) {
    this.suppressions = suppressions;
    this.patience = patience;
  }

  /**
   * Gives other threads time to release what is live, and rules on the rest. It costs nothing if
   * nothing is live.
   *
   * @param test the instances and classes of the test
   * @param closing the arguments that Jupiter will close after the verdict
   */
  List<Ruling> judge(Supplier<List<Origin>> origins, List<Object> test, List<Object> closing) {
    Duration first = Collections.min(List.of(BEFORE_SEARCH, patience.dividedBy(2)));
    if (BoundedWait.until(() -> suspects(origins.get()).isEmpty(), first)) {
      return List.of();
    }
    VerdictPoint point = VerdictPoint.endOfTest(patience.minus(first), test, closing);
    return Recorder.get().verdicts().judge(entriesOf(suspects(origins.get())), point);
  }

  void awaitWhile(BooleanSupplier anyLive) {
    BoundedWait.until(() -> !anyLive.getAsBoolean(), patience);
  }

  /** Records the leaks. Returns the origins of blocks that are still in use, to be judged later. */
  List<Origin> record(List<Ruling> rulings, List<Origin> origins) {
    recordAll(ledger, origins.stream().filter(Origin::isExpectedToLeak).toList());
    Set<Origin> own = new HashSet<>(origins);
    List<Origin> inUse = new ArrayList<>();
    for (Ruling ruling : rulings.stream().filter(each -> own.contains(each.origin())).toList()) {
      if (ruling.isNewLeak()) {
        ruling
            .entries()
            .forEach(entry -> ledger.reportLeak(entry, Cause.CHECKPOINT, null, ruling.heldBy()));
      } else if (ruling.isOpen()) {
        inUse.add(ruling.origin());
      }
    }
    return inUse;
  }

  /** The blocks that would be leaks if they were a test's. */
  List<Entry> leaksAmong(List<Origin> origins) {
    VerdictPoint point = VerdictPoint.endOfTest(Duration.ZERO, List.of(), List.of());
    return Recorder.get().verdicts().judge(entriesOf(suspects(origins)), point).stream()
        .filter(Ruling::isNewLeak)
        .flatMap(ruling -> ruling.entries().stream())
        .toList();
  }

  static void recordAll(Ledger ledger, List<Origin> origins) {
    entriesOf(origins.stream().filter(Origin::needsRelease).toList())
        .forEach(entry -> ledger.reportLeak(entry, Cause.CHECKPOINT, null, null));
  }

  private List<Origin> suspects(List<Origin> origins) {
    return origins.stream()
        .filter(origin -> origin.needsRelease() && origin.hasLiveEntries())
        .filter(origin -> !origin.isExpectedToLeak() && !suppressions.hideLeaksOf(origin))
        .distinct()
        .toList();
  }

  private static List<Entry> entriesOf(List<Origin> origins) {
    List<Entry> entries = new ArrayList<>();
    origins.forEach(origin -> entries.addAll(origin.liveEntries()));
    return entries;
  }
}

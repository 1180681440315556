package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The latest that is known of each of a ledger's findings, whichever events were lost. */
final class RecordedFaults {
  /** A census's row has the stacks of the first block, and a later one may know its site better. */
  private static final Comparator<Event.Fault> BEST_EXAMPLE_LAST =
      Comparator.comparing(RecordedFaults::hasStacks).thenComparingLong(Event.Fault::census);

  private final Map<Integer, Event.Fault> faults = new TreeMap<>();
  private final Map<Integer, Long> passedOver = new TreeMap<>();

  void add(Event.Fault fault) {
    faults.merge(fault.id(), fault, RecordedFaults::combined);
  }

  /** Leaves out the findings so far, unless they happen again. */
  void passOver() {
    faults.forEach((id, fault) -> passedOver.put(id, fault.variant().occurrences()));
  }

  /** A verdict stands only if the last census has it, since each search judges anew. */
  List<Finding> findings(@Nullable Census census) {
    return faults.values().stream()
        .filter(
            fault ->
                !isVerdict(fault)
                    || census == null
                    || fault.census() == 0
                    || fault.census() >= census.number())
        .filter(fault -> fault.variant().occurrences() > passedOver.getOrDefault(fault.id(), -1L))
        .filter(fault -> !isReportedAsItsUse(fault))
        .map(Event.Fault::toFinding)
        .toList();
  }

  /** Blocks that a cleaner freed while they were still in use have one bug, and it is that use. */
  private boolean isReportedAsItsUse(Event.Fault leak) {
    Variant dropped = leak.variant();
    return dropped.cause() == Cause.CLEANER
        && faults.values().stream()
            .filter(fault -> fault.kind() == Kind.USE_AFTER_FREE)
            .map(Event.Fault::variant)
            .anyMatch(
                use ->
                    use.allocated().stack().equals(dropped.allocated().stack())
                        && use.amount().blocks() >= dropped.amount().blocks());
  }

  private static Event.Fault combined(Event.Fault known, Event.Fault next) {
    Event.Fault example = BEST_EXAMPLE_LAST.compare(next, known) > 0 ? next : known;
    Variant totals = (isLater(next, known) ? next : known).variant();
    Variant shown = example.variant();
    return new Event.Fault(
        example.run(),
        Math.max(known.census(), next.census()),
        example.id(),
        example.kind(),
        example.source(),
        example.site(),
        example.detectedSite(),
        known.estimated() || next.estimated(),
        shown.withTotals(totals.amount(), totals.occurrences()));
  }

  private static boolean isLater(Event.Fault next, Event.Fault known) {
    if (isVerdict(next) && next.census() > 0 && known.census() > 0) {
      return next.census() > known.census();
    }
    return Comparator.<Variant>comparingLong(variant -> variant.amount().blocks())
            .thenComparingLong(Variant::occurrences)
            .compare(next.variant(), known.variant())
        > 0;
  }

  private static boolean hasStacks(Event.Fault fault) {
    return fault.variant().allocated().known() || fault.variant().detected().known();
  }

  private static boolean isVerdict(Event.Fault fault) {
    return fault.variant().cause().isVerdict();
  }
}

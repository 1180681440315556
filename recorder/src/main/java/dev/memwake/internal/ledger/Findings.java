package dev.memwake.internal.ledger;

import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Groups faults so that one bug is one finding: a block counts once for each kind. */
final class Findings {
  /** Past this many, faults of one kind, cause and origin share a finding. */
  private static final int DETAILED_FINDINGS = 10_000;

  private final Map<Key, Finding> byKey = new ConcurrentHashMap<>();
  private final AtomicInteger lastId = new AtomicInteger();

  private record Key(
      Kind kind, Cause cause, @Nullable Origin origin, List<@Nullable Object> details) {}

  List<Finding> all() {
    return new ArrayList<>(byKey.values());
  }

  /** Counts a repeat, if the block has had this kind of fault before, and returns its finding. */
  @Nullable Finding addRepeat(Entry entry, Kind kind) {
    Finding earlier;
    synchronized (entry) {
      earlier = entry.findings == null ? null : entry.findings.get(kind);
    }
    if (earlier != null) {
      earlier.addRepeat();
    }
    return earlier;
  }

  /** Gives the fault's block to its finding. Returns null if it is there already. */
  @Nullable Finding claim(Fault fault) {
    Entry entry = fault.entry();
    if (entry == null) {
      return findingFor(fault);
    }
    synchronized (entry) {
      if (entry.findings == null) {
        entry.findings = new EnumMap<>(Kind.class);
      }
      if (entry.findings.containsKey(fault.kind())) {
        return null;
      }
      Finding finding = findingFor(fault);
      entry.findings.put(fault.kind(), finding);
      return finding;
    }
  }

  /** A finding that is not kept here. */
  Finding draft(Fault first) {
    return new Finding(lastId.incrementAndGet(), first);
  }

  Finding findingFor(Fault fault) {
    Entry entry = fault.entry();
    Key key =
        new Key(
            fault.kind(),
            fault.cause(),
            entry == null ? null : entry.origin(),
            byKey.size() < DETAILED_FINDINGS ? detailsOf(fault) : List.of());
    return byKey.computeIfAbsent(key, unused -> draft(fault));
  }

  private static List<@Nullable Object> detailsOf(Fault fault) {
    Entry entry = fault.entry();
    Trace detected = fault.detected();
    // Where damage comes to light says nothing of what did it.
    Stack faulty = detected == null || fault.cause() == Cause.DAMAGE ? null : detected.stack();
    return entry == null
        ? Collections.singletonList(faulty)
        : Arrays.asList(
            faulty, entry.siteStack(), entry.historyId(), entry.tellingSize(), fault.heldBy());
  }
}

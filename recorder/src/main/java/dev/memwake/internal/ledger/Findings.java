package dev.memwake.internal.ledger;

import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.internal.hot.Heat;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records faults, and groups them so that one bug is one finding: a block counts once for each
 * kind.
 */
public final class Findings {
  /** Past this many, faults of one kind, cause and origin share a finding. */
  private static final int DETAILED_FINDINGS = 10_000;

  private final Ledger ledger;
  private final Map<Key, Finding> byKey = new ConcurrentHashMap<>();
  private final AtomicInteger lastId = new AtomicInteger();
  private volatile Consumer<Fault> onNewFinding = fault -> {};

  private record Key(
      Kind kind, Cause cause, @Nullable Origin origin, List<@Nullable Object> details) {}

  Findings(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<Finding> all() {
    return new ArrayList<>(byKey.values());
  }

  /** The watcher hears of each finding's first fault, on its thread, once it has an event. */
  public void whenFound(Consumer<Fault> watcher) {
    onNewFinding = watcher;
  }

  /** Records a fault. A repeat of it on the same block only adds to a count. */
  public void report(Fault fault) {
    Entry entry = fault.entry();
    if ((entry != null && entry.origin.isSilent()) || ledger.tests().withholds(fault)) {
      return;
    }
    Heat heat = entry == null ? null : entry.origin.heat();
    if (heat != null) {
      heat.noteFault();
    }
    Finding finding = claim(fault);
    if (finding != null) {
      record(fault, finding, finding.addBlock(entry));
    } else if (entry != null && fault.cause() != Cause.DAMAGE && fault.kind() != Kind.LEAK) {
      finding = addRepeat(entry, fault.kind());
    }
    if (finding != null) {
      ledger.tests().blame(finding, fault);
    }
  }

  /**
   * Counts one more fault of a kind that the block has had before, without the cost of a stack.
   * Returns false if the caller must report it: it is the first, or may be a test's first.
   */
  public boolean reportRepeat(Entry entry, Kind kind) {
    return !ledger.tests().isTesting() && addRepeat(entry, kind) != null;
  }

  /** Records blocks that were live together as one finding, which no test is blamed for. */
  public Finding reportTogether(Fault first, List<Entry> entries) {
    Finding finding = findingFor(first);
    entries.forEach(finding::addBlock);
    record(first, finding, entries.isEmpty() ? finding.addBlock(null) : finding.totals());
    return finding;
  }

  /** Makes a finding that is not kept here, for a verdict that only one census has. */
  public Finding draft(Fault first, List<Entry> entries) {
    Finding finding = new Finding(lastId.incrementAndGet(), first);
    entries.forEach(finding::addBlock);
    return finding;
  }

  private void record(Fault fault, Finding finding, Finding.Totals totals) {
    ledger.journal().faulted(fault, finding, totals);
    if (fault == finding.first()) {
      onNewFinding.accept(fault);
    }
  }

  /** Counts a repeat, if the block has had this kind of fault before, and returns its finding. */
  private static @Nullable Finding addRepeat(Entry entry, Kind kind) {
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
  private @Nullable Finding claim(Fault fault) {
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

  private Finding findingFor(Fault fault) {
    Entry entry = fault.entry();
    Key key =
        new Key(
            fault.kind(),
            fault.cause(),
            entry == null ? null : entry.origin(),
            byKey.size() < DETAILED_FINDINGS ? detailsOf(fault) : List.of());
    return byKey.computeIfAbsent(key, unused -> draft(fault, List.of()));
  }

  private static List<@Nullable Object> detailsOf(Fault fault) {
    Entry entry = fault.entry();
    Trace detected = fault.detected();
    // Where damage comes to light says nothing of what did it.
    Stack faulty = detected == null || fault.cause() == Cause.DAMAGE ? null : detected.stack();
    return entry == null
        ? Collections.singletonList(faulty)
        : Arrays.asList(
            faulty, entry.siteStack(), entry.historyId(), markOf(entry, fault), fault.heldBy());
  }

  /**
   * Keeps apart the blocks that may turn out to have different {@link LikelySites}. Few such blocks
   * leak, since they bring the walks back, but a whole quarantine of them may be misused.
   */
  private static long markOf(Entry entry, Fault fault) {
    if (!entry.lacksSite()) {
      return 0;
    }
    return fault.kind() == Kind.LEAK ? entry.id() : entry.size();
  }
}

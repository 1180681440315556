package dev.memwake.internal.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.heap.DirectBuffers;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import fixtures.AgentAccess;
import fixtures.Service;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A ledger with the real search over it, and blocks of real memory at made-up lines. */
final class Program implements AutoCloseable {
  static final int BLOCK_BYTES = 64;

  static final VerdictPoint EXIT =
      new VerdictPoint(true, Duration.ZERO, Duration.ofSeconds(1), null, null, List.of());
  static final VerdictPoint DUMP =
      new VerdictPoint(false, Duration.ZERO, Duration.ofSeconds(1), null, null, List.of());

  private static final BlockType RAW = BlockType.memory("test", Ownership.PROGRAM);

  final Ledger ledger = new Ledger(new Stacks(10_000, Packages.parse("fixtures")));
  final Verdicts verdicts = new Verdicts(ledger, new KnownHolders(null));

  // Fresh pages, of which each program has its own stretch, so that no stale pointer leads there.
  private static final long STRETCH = 8 << 20;
  private static final int STRETCHES = 32;
  private static int programs;

  private final long region = UnsafeMemory.allocate(STRETCH * (STRETCHES + 1));
  private long next = region + STRETCH * (1 + programs++ % STRETCHES);
  private final long end = next + STRETCH;

  Program() {
    verdicts.searchIn(AgentAccess.to(Service.class));
  }

  /** A stack in methods that no thread is in. */
  Stack line(int number) {
    return ledger
        .stacks()
        .ofMalloc(List.of(new StackTraceElement("fixtures.Made", "up", "Made.java", number)));
  }

  /** Zeroed memory that the ledger does not know. */
  long untracked(long bytes) {
    long address = next;
    next += (bytes + 31) & -16;
    assertThat(next).isLessThan(end);
    return address;
  }

  Entry track(Stack at, long address, long bytes, float weight) {
    Entry entry = new Entry(ledger.birth(RAW, bytes, weight, weight != 1, at), address);
    ledger.admit(entry);
    return entry;
  }

  Entry allocate(Stack at) {
    return track(at, untracked(BLOCK_BYTES), BLOCK_BYTES, 1);
  }

  void release(Entry entry) {
    ledger.release(entry, ledger.here());
  }

  static void write(long address, long value) {
    DirectBuffers.view(address, Long.BYTES).order(ByteOrder.nativeOrder()).putLong(value);
  }

  /** How many blocks of each site's frame have each reason. */
  Map<String, Map<Reason, Integer>> judge(VerdictPoint point) {
    Map<String, Map<Reason, Integer>> bySite = new HashMap<>();
    for (Ruling ruling : verdicts.survey(point).rulings()) {
      bySite
          .computeIfAbsent(ruling.origin().stack().siteFrame(), site -> new EnumMap<>(Reason.class))
          .merge(ruling.reason(), ruling.entries().size(), Integer::sum);
    }
    return bySite;
  }

  /** The same, for a program with one site. */
  Map<Reason, Integer> reasons(VerdictPoint point) {
    var bySite = judge(point);
    assertThat(bySite).hasSize(1);
    return bySite.values().iterator().next();
  }

  @Override
  public void close() {
    Service.ALL.clear();
    UnsafeMemory.free(region);
  }
}

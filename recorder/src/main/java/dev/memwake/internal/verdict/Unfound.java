package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Of the blocks that no search found, picks those that a thread may have in a variable. */
final class Unfound {
  /** A thread's variables hold no more blocks from one line, whoever called it. */
  private static final int MOST_IN_VARIABLES = 16;

  final List<Entry> inUse = new ArrayList<>();

  /** Their callers were not taken, and would tell whether they are lost. */
  final List<Entry> inDoubt = new ArrayList<>();

  private final Threads threads;

  /** By line, where another thread released a block whose callers were not taken. */
  private final Map<String, Stack> handOvers = new HashMap<>();

  /** By line and thread, the id of the newest block that is lost and has its callers. */
  private final Map<List<@Nullable Object>, Long> newestLost = new HashMap<>();

  /**
   * Sorts the blocks.
   *
   * @param seesInitializers whether a block from a static initializer is sure to have its callers
   */
  Unfound(List<Entry> blocks, List<Origin> origins, Threads threads, boolean seesInitializers) {
    this.threads = threads;
    for (Origin origin : origins) {
      Stack releasedAt = origin.handedOverTo();
      if (releasedAt != null && origin.stack().isHot()) {
        handOvers.put(origin.stack().siteFrame(), releasedAt);
      }
    }
    Map<List<@Nullable Object>, List<Entry>> alike = new LinkedHashMap<>();
    for (Entry block : blocks) {
      List<@Nullable Object> key =
          Arrays.asList(stackOf(block).withoutHeat(), block.origin().test(), block.thread());
      alike.computeIfAbsent(key, unused -> new ArrayList<>()).add(block);
    }
    alike.values().forEach(group -> group.sort(Comparator.comparingLong(Entry::id).reversed()));
    alike.values().stream().filter(Unfound::haveCallers).forEach(this::sortOneStack);
    alike.values().stream()
        .filter(group -> !haveCallers(group))
        .forEach(group -> sortOneLine(group, seesInitializers));
  }

  /** A thread's variables hold the newest of the blocks that came from one stack, not them all. */
  private void sortOneStack(List<Entry> newestFirst) {
    int held = heldOf(newestFirst);
    newestFirst.stream().limit(held).forEach(inUse::add);
    if (held < newestFirst.size()) {
      newestLost.merge(lineAndThread(newestFirst.get(0)), newestFirst.get(held).id(), Math::max);
    }
  }

  /**
   * Each of these may have had another caller, which may still hold it. But a line that leaks gets
   * whole stacks again, and what it left before a block that is known to be lost is lost too.
   */
  private void sortOneLine(List<Entry> newestFirst, boolean seesInitializers) {
    Entry newest = newestFirst.get(0);
    long lostUpTo = newestLost.getOrDefault(lineAndThread(newest), 0L);
    List<Entry> later = newestFirst.stream().filter(block -> block.id() > lostUpTo).toList();
    if (later.isEmpty()) {
      return;
    }
    int held = lostUpTo == 0 ? heldOf(later) : 0;
    later.stream().limit(held).forEach(inUse::add);
    boolean mayBeInVariables = !threads.isDone(newest.thread()) && threads.mayUse(newest, true);
    if (later.size() <= MOST_IN_VARIABLES
        && (mayBeInVariables || (!seesInitializers && lostUpTo == 0))) {
      later.stream().skip(held).forEach(inDoubt::add);
    }
  }

  private int heldOf(List<Entry> newestFirst) {
    Entry newest = newestFirst.get(0);
    int own = threads.mayUse(newest, newestFirst.size() == 1) ? 1 : 0;
    Stack releasedAt =
        newestFirst.stream()
            .flatMap(block -> Stream.ofNullable(block.origin().handedOverTo()))
            .findFirst()
            .orElse(null);
    if (releasedAt != null) {
      return own + threads.mayRelease(releasedAt);
    }
    // Their caller's earlier blocks may have gone by unseen, while the line was hot.
    Stack likely = handOvers.get(stackOf(newest).siteFrame());
    int others = likely == null ? 0 : threads.mayRelease(likely);
    return newestFirst.size() <= own + others ? own + others : own;
  }

  private static List<@Nullable Object> lineAndThread(Entry block) {
    return Arrays.asList(stackOf(block).siteFrame(), block.thread());
  }

  private static boolean haveCallers(List<Entry> alike) {
    return stackOf(alike.get(0)).wasWalked();
  }

  private static Stack stackOf(Entry block) {
    return block.origin().stack();
  }
}

package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Of the blocks that no search found, picks those that a thread may have in a variable. */
final class Unfound {
  private final Threads threads;
  private final List<Entry> inUse = new ArrayList<>();

  /** By line, the id of the newest block that is lost and has a whole stack. */
  private final Map<String, Long> newestLost = new HashMap<>();

  private Unfound(Threads threads) {
    this.threads = threads;
  }

  static List<Entry> mayBeInUse(List<Entry> blocks, Threads threads) {
    Map<List<@Nullable Object>, List<Entry>> alike = new LinkedHashMap<>();
    for (Entry block : blocks) {
      List<@Nullable Object> key =
          Arrays.asList(stackOf(block).withoutHeat(), block.origin().test(), block.thread());
      alike.computeIfAbsent(key, unused -> new ArrayList<>()).add(block);
    }
    alike.values().forEach(group -> group.sort(Comparator.comparingLong(Entry::id).reversed()));
    Unfound unfound = new Unfound(threads);
    alike.values().stream().filter(Unfound::haveCallers).forEach(unfound::judgeOneStack);
    alike.values().stream().filter(group -> !haveCallers(group)).forEach(unfound::judgeOneLine);
    return unfound.inUse;
  }

  /** A thread's variables hold the newest of the blocks that came from one stack, not them all. */
  private void judgeOneStack(List<Entry> newestFirst) {
    Entry newest = newestFirst.get(0);
    int held = (threads.mayUse(newest, newestFirst.size() == 1) ? 1 : 0) + releasersOf(newest);
    newestFirst.stream().limit(held).forEach(inUse::add);
    if (held < newestFirst.size()) {
      newestLost.merge(stackOf(newest).siteFrame(), newestFirst.get(held).id(), Math::max);
    }
  }

  /**
   * Each of these may have had another caller, which may still hold it. But a line that leaks gets
   * whole stacks again, and what it left before a block that is known to be lost is lost too.
   */
  private void judgeOneLine(List<Entry> newestFirst) {
    Entry newest = newestFirst.get(0);
    long lostUpTo = newestLost.getOrDefault(stackOf(newest).siteFrame(), 0L);
    boolean running = !threads.isDone(newest.thread());
    int each = running ? newestFirst.size() : 1;
    int held =
        (threads.mayUse(newest, running || newestFirst.size() == 1) ? each : 0)
            + releasersOf(newest);
    newestFirst.stream().limit(held).filter(block -> block.id() > lostUpTo).forEach(inUse::add);
  }

  private int releasersOf(Entry block) {
    Stack releasedAt = block.origin().handedOverTo();
    return releasedAt == null ? 0 : threads.mayRelease(releasedAt);
  }

  private static boolean haveCallers(List<Entry> alike) {
    return stackOf(alike.get(0)).wasWalked();
  }

  private static Stack stackOf(Entry block) {
    return block.origin().stack();
  }
}

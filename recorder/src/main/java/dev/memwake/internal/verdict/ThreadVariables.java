package dev.memwake.internal.verdict;

import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Attribution;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.OriginStats;
import dev.memwake.internal.search.ThreadActivity;
import dev.memwake.internal.search.Threads;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells which blocks a thread may have in a variable. No search can read those, so it goes by the
 * methods that the thread is in, and by where the block's siblings were released.
 */
final class ThreadVariables {
  /** It takes this many releases to show how far a site's blocks travel. */
  private static final int RELEASES_THAT_TELL = 8;

  private final VerdictPoint point;
  private final List<Entry> entries;
  private final boolean seesInitializers;
  private final FrameRules rules;
  private final Siblings siblings;
  private @Nullable ThreadActivity threads;

  /** The blocks that one thread made from one stack, in one test. */
  private record Alike(Stack stack, Attribution.@Nullable Test test, @Nullable Thread thread) {
    // A thread's own equals and hashCode may be the program's.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Alike that
          && stack.equals(that.stack)
          && test == that.test
          && thread == that.thread;
    }

    @Override
    public int hashCode() {
      return 31 * stack.hashCode() + System.identityHashCode(thread);
    }
  }

  /**
   * Looks at the threads when it is first asked.
   *
   * @param seesInitializers whether a block from a static initializer is sure to have its callers
   */
  ThreadVariables(
      FrameRules rules,
      Siblings siblings,
      VerdictPoint point,
      List<Entry> entries,
      boolean seesInitializers) {

    this.point = point;
    this.entries = entries;
    this.seesInitializers = seesInitializers;
    this.rules = rules;
    this.siblings = siblings;
  }

  /** Whether any other thread runs code that is not the JDK's, and so may release a block. */
  boolean areThreadsAtWork() {
    return threads().countRunning(false) > 0;
  }

  /** Whether each of some held blocks is explained by a thread that is still busy with it. */
  boolean areOneEachForThreads(List<Entry> blocks) {
    Set<Thread> makers = Collections.newSetFromMap(new IdentityHashMap<>());
    return blocks.stream().allMatch(block -> makers.add(block.thread()))
        && blocks.stream().allMatch(block -> mayUse(block, true));
  }

  /** Of some blocks that no search found, those that are in a variable or may be. */
  Map<Entry, Reason> spare(List<Entry> blocks) {
    Map<Alike, List<Entry>> groups = new HashMap<>();
    for (Entry block : blocks) {
      Origin origin = block.origin();
      groups
          .computeIfAbsent(
              new Alike(origin.stack().withoutHeat(), origin.test(), block.thread()),
              unused -> new ArrayList<>())
          .add(block);
    }
    groups.values().forEach(group -> group.sort(Comparator.comparingLong(Entry::id).reversed()));
    Map<Entry, Reason> spared = new HashMap<>();
    Map<List<Object>, List<Entry>> lost = new HashMap<>();
    groups.forEach(
        (alike, newestFirst) -> {
          int held =
              alike.stack().wasWalked() ? spareOfOneStack(newestFirst, spared) : newestFirst.size();
          if (held < newestFirst.size()) {
            lost.computeIfAbsent(lineAndThread(newestFirst.get(0)), unused -> new ArrayList<>())
                .addAll(newestFirst.subList(held, newestFirst.size()));
          }
        });
    groups.forEach(
        (alike, newestFirst) -> {
          if (!alike.stack().wasWalked()) {
            spareOfOneLine(
                newestFirst,
                lost.getOrDefault(lineAndThread(newestFirst.get(0)), List.of()),
                spared);
          }
        });
    if (!point.isTest()) {
      spareForRunningTasks(blocks, spared);
    }
    return spared;
  }

  /** A thread's variables hold the newest of the blocks that came from one stack, not them all. */
  private int spareOfOneStack(List<Entry> newestFirst, Map<Entry, Reason> spared) {
    int held = Math.min(newestFirst.size(), heldOf(newestFirst));
    newestFirst.subList(0, held).forEach(block -> spared.put(block, Reason.IN_VARIABLE));
    Thread thread = newestFirst.get(0).thread();
    // A platform thread notes the collections in its variables for the search. A virtual one does
    // not.
    if (held > 0
        && thread != null
        && Threads.isVirtual(thread)
        && siblings.of(newestFirst).releases() == 0) {
      newestFirst.forEach(block -> spared.putIfAbsent(block, Reason.MAYBE_IN_VARIABLE));
    }
    return held;
  }

  /**
   * Each of these may have had another caller, which may still hold it. But a line that leaks gets
   * whole stacks again, and what it left before a block that is known to be lost is lost too. A
   * library's line has more callers, so there the size must fit as well.
   */
  private void spareOfOneLine(
      List<Entry> newestFirst, List<Entry> lost, Map<Entry, Reason> spared) {
    long lostUpTo = lost.stream().mapToLong(Entry::id).max().orElse(0);
    long[] sizes = lost.stream().mapToLong(Entry::size).distinct().limit(2).toArray();
    List<Entry> later =
        newestFirst.stream()
            .filter(
                block ->
                    block.id() > lostUpTo
                        || (block.lacksSite() && sizes.length == 1 && block.size() != sizes[0]))
            .toList();
    if (later.isEmpty()) {
      return;
    }
    later.stream()
        .limit(lostUpTo == 0 ? heldOf(later) : 0)
        .forEach(block -> spared.put(block, Reason.IN_VARIABLE));
    Thread thread = later.get(0).thread();
    boolean busy = thread != null && !threads().isExiting(thread) && mayUse(later.get(0), true);
    if (later.size() <= Trend.FEW && (busy || (!seesInitializers && lostUpTo == 0))) {
      later.forEach(block -> spared.putIfAbsent(block, Reason.MAYBE_IN_VARIABLE));
    }
  }

  /** Until a line has had a release, nothing says which threads its blocks are handed to. */
  private void spareForRunningTasks(List<Entry> blocks, Map<Entry, Reason> spared) {
    Map<String, List<Entry>> byLine =
        blocks.stream()
            .filter(block -> !spared.containsKey(block))
            .collect(Collectors.groupingBy(block -> block.origin().stack().siteFrame()));
    byLine.forEach(
        (line, rest) -> {
          if (rest.size() <= threads().runningTasks() && !siblings.hadARelease(line)) {
            rest.forEach(block -> spared.put(block, Reason.MAYBE_IN_VARIABLE));
          }
        });
  }

  private int heldOf(List<Entry> newestFirst) {
    int own = heldByTheirMaker(newestFirst);
    Stack releasedAt = Siblings.handOverAmong(newestFirst.stream().map(Entry::origin)).orElse(null);
    if (releasedAt != null) {
      return own + countReleasers(releasedAt);
    }
    // Their caller's earlier blocks may have gone by unseen, while the line was hot.
    Stack likely = siblings.hotHandOverAt(newestFirst.get(0).origin().line());
    int others = likely == null ? 0 : countReleasers(likely);
    return newestFirst.size() <= own + others ? own + others : own;
  }

  /** A busy thread may have as many as have been live and then released before, as in a batch. */
  private int heldByTheirMaker(List<Entry> newestFirst) {
    Entry newest = newestFirst.get(0);
    Thread thread = newest.thread();
    if (thread == null || threads().isExiting(thread) || !mayUse(newest, true)) {
      return mayUse(newest, newestFirst.size() == 1) ? 1 : 0;
    }
    if (newestFirst.size() <= Math.max(1, siblings.of(newestFirst).usualLevel())) {
      return newestFirst.size();
    }
    Stack born = newest.origin().stack();
    int frames =
        threads().countFrames(thread, Objects.requireNonNull(born.frameAt(born.siteDepth())));
    // The deeper calls of a recursion have equal stacks, once those are cut to length.
    return born.mayBeCut() ? frames : Math.min(frames, 1);
  }

  /**
   * Whether the thread that allocated a block may have it in a variable now.
   *
   * @param alone whether that thread has no other such block from the same stack
   */
  private boolean mayUse(Entry block, boolean alone) {
    Thread thread = block.thread();
    Stack born = block.origin().stack();
    StackTraceElement site = born.frameAt(born.siteDepth());
    if (thread == null || site == null) {
      return false;
    }
    boolean inSite = threads().isIn(thread, site);
    if (threads().isExiting(thread)) {
      return inSite && alone;
    }
    // A helper may have returned it. That explains one block, but not one for each call.
    return inSite || (alone && isInACaller(thread, born));
  }

  private boolean isInACaller(Thread thread, Stack born) {
    int outermost = outermostHolder(born);
    if (outermost == born.frames().size() && !born.wasWalked()) {
      return threads().isRunning(thread, born.traits().own());
    }
    return callersIn(born)
        .limit(outermost + 1L - born.siteDepth())
        .anyMatch(frame -> isOfProgram(frame, born) && threads().isIn(thread, frame));
  }

  /**
   * The depth of the oldest method that siblings were released under, or past the end if unknown.
   */
  private int outermostHolder(Stack born) {
    OriginStats site = siblings.of(born);
    List<StackTraceElement> frames = born.frames();
    if (site.releases() < RELEASES_THAT_TELL || site.releaseStacks().isEmpty()) {
      return frames.size();
    }
    int outermost = born.siteDepth();
    for (Stack released : site.releaseStacks()) {
      int depth = born.siteDepth();
      while (depth < frames.size() && !hasMethodOf(released, frames.get(depth))) {
        depth++;
      }
      outermost = Math.max(outermost, depth);
    }
    return outermost;
  }

  /** The threads that are in one of the methods that once released a block. */
  private int countReleasers(Stack releasedAt) {
    return releasedAt.wasWalked()
        ? callersIn(releasedAt)
            .filter(frame -> isOfProgram(frame, releasedAt))
            .mapToInt(threads()::countIn)
            .max()
            .orElse(0)
        : threads().countRunning(releasedAt.traits().own());
  }

  private boolean isOfProgram(StackTraceElement frame, Stack stack) {
    Code code = rules.codeOf(frame);
    return stack.traits().own() ? code == Code.OWN : code != Code.JDK;
  }

  private ThreadActivity threads() {
    ThreadActivity known = threads;
    if (known == null) {
      Set<@Nullable Thread> makers = Collections.newSetFromMap(new IdentityHashMap<>());
      entries.stream()
          .filter(block -> block.origin().needsRelease())
          .forEach(block -> makers.add(block.thread()));
      known =
          new ThreadActivity(
              rules, makers::contains, point.isTest() ? Thread.currentThread() : null);
      threads = known;
    }
    return known;
  }

  private static Stream<StackTraceElement> callersIn(Stack stack) {
    return stack.frames().stream().skip(stack.siteDepth());
  }

  private static boolean hasMethodOf(Stack stack, StackTraceElement frame) {
    return stack.newest(other -> Threads.isSameMethod(other, frame)) != null;
  }

  private static List<Object> lineAndThread(Entry block) {
    return List.of(block.origin().line(), System.identityHashCode(block.thread()));
  }
}

package dev.memwake.internal.verdict;

import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.LikelySites;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.search.ReferencePath.Root;
import dev.memwake.internal.stack.Stack;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the facts on some live blocks until the judge has no doubt left that more could settle.
 * It searches, waits for releases that are under way and, at an end, asks for a collection.
 */
final class Assessment {
  /** Enough for a cleaner's thread to wake up. */
  private static final Duration BRIEF = Duration.ofMillis(30);

  private static final int ROUNDS_ALWAYS_ALLOWED = 3;
  private static final int MOST_ROUNDS = 10;
  private static final Duration TIME_FOR_MORE_ROUNDS = Duration.ofSeconds(10);

  private final Ledger ledger;
  private final VerdictPoint point;
  private final List<Entry> entries;
  private final @Nullable SearchResults results;
  private final Consumer<Boolean> runSearch;

  /**
   * The blocks that a collection was asked for, while they had no holder or only a doubtful one.
   */
  private final BitSet testedMissing = new BitSet();

  private final BitSet testedHeld = new BitSet();
  private boolean collected;
  private boolean draining;
  private Reason[] reasons = {};

  /**
   * Prepares it. Without the agent there are no results, and the search does nothing.
   *
   * @param runSearch runs the search once more, and is told whether every cleaner is wanted
   */
  Assessment(
      Ledger ledger,
      VerdictPoint point,
      List<Entry> entries,
      @Nullable SearchResults results,
      Consumer<Boolean> runSearch) {
    this.ledger = ledger;
    this.point = point;
    this.entries = entries;
    this.results = results;
    this.runSearch = runSearch;
  }

  /** What one search shows, with no wait and no collection. */
  List<Ruling> glance() {
    searchAndJudge();
    return rulings();
  }

  List<Ruling> conclude() {
    long start = System.nanoTime();
    ThreadVariables variables = searchAndJudge();
    for (int round = 1; round < MOST_ROUNDS; round++) {
      int[] suspects = indexes(round == 1 ? this::isSuspect : this::needsAnotherSearch);
      int[] untested = indexes(this::needsCollection);
      boolean late =
          round >= ROUNDS_ALWAYS_ALLOWED
              && System.nanoTime() - start > TIME_FOR_MORE_ROUNDS.toNanos();
      if (suspects.length + untested.length == 0 || late) {
        break;
      }
      if (untested.length > 0) {
        collectGarbage(untested);
      }
      if (round == 1) {
        draining = !awaitReleases(suspects, variables) && !point.isTest();
      }
      variables = searchAndJudge();
    }
    return rulings();
  }

  /** Whether every block that could be a leak was either found or looked for everywhere. */
  boolean isComplete() {
    return Stream.of(reasons)
        .noneMatch(each -> each == Reason.NOT_SEARCHED || each == Reason.CLEANERS_UNSEEN);
  }

  private ThreadVariables searchAndJudge() {
    runSearch.accept(Arrays.asList(reasons).contains(Reason.CLEANERS_UNSEEN));
    if (results != null) {
      results.countMisses();
    }
    Siblings siblings = new Siblings(ledger.origins().all());
    ThreadVariables variables =
        new ThreadVariables(ledger.stacks().rules(), siblings, point, entries, results != null);
    reasons =
        Judge.judge(
            new Judge.Facts(
                ledger, point, entries, results, siblings, variables, collected, draining));
    return variables;
  }

  /** A cleaner that is due may turn out not to free its block. */
  private boolean isSuspect(int index) {
    return entries.get(index).origin().needsRelease()
        && (reasons[index].state() == State.LEAKED
            || needsAnotherSearch(index)
            || (point.ended() && reasons[index] == Reason.AWAITS_CLEANER));
  }

  private boolean needsAnotherSearch(int index) {
    return reasons[index] == Reason.NOT_CONFIRMED
        || (reasons[index] == Reason.CLEANERS_UNSEEN && results != null && !results.wasCutShort());
  }

  /**
   * Only a collection tells a dead owner or variable from one that is on a stack. What a cleaner's
   * action holds outlives the first, and is then missing, so it gets another.
   */
  private boolean needsCollection(int index) {
    Entry entry = entries.get(index);
    Origin origin = entry.origin();
    if (!point.ended()
        || !entry.isLive()
        || entry.isOwnerCollected()
        || Reason.of(origin) != Reason.NOT_JUDGED) {
      return false;
    }
    Holder holder = results == null ? null : results.holderOf(index);
    if (holder == null) {
      return (entry.owner() != null || results == null) && !testedMissing.get(index);
    }
    return (holder.root() == Root.LOCAL
            || reasons[index] == Reason.AWAITS_CLEANER
            || (holder.root() == Root.CLEANER && entry.owner() != null))
        && !testedHeld.get(index);
  }

  private void collectGarbage(int[] untested) {
    for (int index : untested) {
      (results == null || results.holderOf(index) == null ? testedMissing : testedHeld).set(index);
    }
    Reference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    // What a finalizer can reach outlives the first collection that finds it dead.
    if (!BoundedWait.until(
        () -> IntStream.of(untested).noneMatch(this::outlivedCollection), BRIEF)) {
      System.gc();
    }
    // The JVM may be set to ignore the request.
    collected = canary.refersTo(null);
  }

  private boolean outlivedCollection(int index) {
    Entry entry = entries.get(index);
    return testedMissing.get(index)
        && entry.origin().needsRelease()
        && entry.owner() != null
        && !entry.isOwnerCollected();
  }

  /** Returns false if blocks were still being released when time ran out. */
  private boolean awaitReleases(int[] suspects, ThreadVariables variables) {
    boolean expected =
        point.isTest()
            || IntStream.of(suspects).anyMatch(index -> reasons[index] == Reason.AWAITS_CLEANER)
            || (suspects.length > 0 && variables.areThreadsAtWork());
    return BoundedWait.untilZero(
        () -> IntStream.of(suspects).mapToObj(entries::get).filter(this::isUnreleased).count(),
        expected ? point.quiet() : Collections.min(List.of(BRIEF, point.quiet())),
        point.longestWait());
  }

  private boolean isUnreleased(Entry entry) {
    return entry.isLive() && (point.isTest() || !entry.isOwnerCollected());
  }

  private List<Ruling> rulings() {
    LikelySites sites = likelySites();
    Map<List<@Nullable Object>, Ruling> rulings = new LinkedHashMap<>();
    for (int index = 0; index < reasons.length; index++) {
      Entry entry = entries.get(index);
      Reason reason = reasons[index];
      HeldBy path = entry.heldBy(pathOf(index));
      Trace handled = entry.handled();
      Stack likely = entry.lacksSite() ? sites.siteOf(entry, fateOf(index)) : null;
      Stack site = handled == null ? likely : handled.stack();
      rulings
          .computeIfAbsent(
              Arrays.asList(entry.origin(), reason, path, site),
              unused ->
                  new Ruling(entry.origin(), reason, path, handled, likely, new ArrayList<>()))
          .entries()
          .add(entry);
    }
    return List.copyOf(rulings.values());
  }

  private LikelySites likelySites() {
    LikelySites sites = new LikelySites();
    if (entries.stream().anyMatch(Entry::lacksSite)) {
      // With no holder, nothing says that two blocks have anything to do with each other.
      IntStream.of(indexes(index -> pathOf(index) != null))
          .forEach(index -> sites.add(entries.get(index), fateOf(index)));
    }
    return sites;
  }

  private Object fateOf(int index) {
    return Arrays.asList(reasons[index].state(), pathOf(index));
  }

  /** Of a block that was not found and is no leak or garbage either, nothing is known. */
  private @Nullable HeldBy pathOf(int index) {
    Entry entry = entries.get(index);
    Holder holder = results == null ? null : results.holderOf(index);
    if (entry.isAbandoned() || entry.isOwnerCollected()) {
      return HeldBy.NOTHING;
    }
    if (holder != null) {
      return holder.path();
    }
    boolean unheld =
        switch (reasons[index].state()) {
          case LEAKED, POSSIBLY_LEAKED, GARBAGE -> true;
          default -> false;
        };
    return unheld && results != null && results.isComplete() ? HeldBy.NOTHING : null;
  }

  private int[] indexes(IntPredicate wanted) {
    return IntStream.range(0, reasons.length).filter(wanted).toArray();
  }
}

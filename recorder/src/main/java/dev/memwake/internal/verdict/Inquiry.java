package dev.memwake.internal.verdict;

import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the facts on some live blocks, and has the judge rule on each. The program goes on
 * meanwhile, and a block on its way from one holder to another can look lost. So nothing is a leak
 * until two searches, with a wait between them, agree.
 */
final class Inquiry {
  /** Enough for a cleaner's thread to wake up. */
  private static final Duration BRIEF = Duration.ofMillis(30);

  private final Ledger ledger;
  private final Moment moment;
  private final List<Entry> entries;
  private final @Nullable Function<List<Entry>, Search> searcher;
  private final Holder[] holders;
  private final State[] states;
  private boolean collected;
  private boolean complete = true;

  /** Without the agent there is no searcher. */
  Inquiry(
      Ledger ledger,
      Moment moment,
      List<Entry> entries,
      @Nullable Function<List<Entry>, Search> searcher) {
    this.ledger = ledger;
    this.moment = moment;
    this.entries = entries;
    this.searcher = searcher;
    this.holders = new Holder[entries.size()];
    this.states = new State[entries.size()];
  }

  /** Whether every block that could be a leak was either found or shown to be lost. */
  boolean isComplete() {
    return complete;
  }

  /** What one search shows, with no wait and no collection. */
  List<Ruling> glance() {
    look();
    return rulings();
  }

  List<Ruling> conclude() {
    look();
    int[] suspects = indexes(this::isSuspect);
    boolean collects = moment.ended() && indexes(this::needsCollection).length > 0;
    if (suspects.length > 0 || collects) {
      Holder[] before = holders.clone();
      collected = collects && collectGarbage();
      boolean settled = awaitReleases(suspects, before);
      look();
      spareThoseOnTheMove(before, settled);
    }
    return rulings();
  }

  private void look() {
    Search search = searcher == null ? null : searcher.apply(entries);
    for (int index = 0; index < holders.length; index++) {
      holders[index] = search == null ? unsearched(entries.get(index)) : search.holderOf(index);
    }
    explainByC();
    Set<Entry> inDoubt = explainByThreads();
    Piles piles = new Piles(entries, holders);
    complete = true;
    for (int index = 0; index < holders.length; index++) {
      Entry entry = entries.get(index);
      states[index] =
          stateOf(entry, holders[index], piles.isOneOfSeveral(index), inDoubt.contains(entry));
      complete &= search == null || search.isComplete() || !isUnknown(index);
    }
  }

  private boolean isUnknown(int index) {
    Entry entry = entries.get(index);
    return entry.isLive() && entry.origin().needsRelease() && holders[index] == Holder.UNKNOWN;
  }

  /** The library alone cannot search. A block that is left at the end is then taken to be lost. */
  private Holder unsearched(Entry entry) {
    if (!moment.ended()) {
      return Holder.UNKNOWN;
    }
    if (!moment.closing().isEmpty()) {
      return Holder.UNKNOWN.in(Holder.Place.IN_USE);
    }
    boolean table = entry.origin().stack().traits().initializer();
    return Holder.UNKNOWN.in(table ? Holder.Place.FIELD : Holder.Place.NOWHERE);
  }

  /** What C holds is in use while the program runs, and a table or a cache of its own after. */
  private void explainByC() {
    Holder inC = Holder.UNKNOWN.in(moment.ended() ? Holder.Place.FIELD : Holder.Place.IN_USE);
    for (int index = 0; index < holders.length; index++) {
      if (holders[index].place() == Holder.Place.NOWHERE && entries.get(index).mayBeHeldByC()) {
        holders[index] = inC;
      }
    }
  }

  /**
   * A block that no search found is on a thread's stack, unless something rules that out. Returns
   * those for which nothing tells.
   */
  private Set<Entry> explainByThreads() {
    Threads threads = threads();
    Map<Entry, Integer> unfound = new LinkedHashMap<>();
    for (int index = 0; index < holders.length; index++) {
      Entry entry = entries.get(index);
      Holder holder = holders[index];
      if (holder.queueOf() != null && moment.test() == null && threads.run(holder.queueOf())) {
        holders[index] = holder.in(Holder.Place.IN_USE);
      } else if (holder.place() == Holder.Place.NOWHERE && !entry.isOwnerCollected()) {
        if (entry.owner() != null && searcher != null && (collected || !moment.ended())) {
          holders[index] = ownerNotFound(entry);
        } else if (entry.origin().needsRelease()) {
          unfound.put(entry, index);
        }
      }
    }
    Unfound sorted =
        new Unfound(
            List.copyOf(unfound.keySet()), ledger.origins().all(), threads, searcher != null);
    for (Entry inUse : sorted.inUse) {
      holders[Objects.requireNonNull(unfound.get(inUse))] = Holder.STACK;
    }
    return new HashSet<>(sorted.inDoubt);
  }

  /**
   * With no collection to go by, what the GC frees is most likely garbage, and the rest unknown.
   */
  private Holder ownerNotFound(Entry entry) {
    if (collected) {
      return entry.isAbandoned() ? Holder.NOWHERE : Holder.STACK;
    }
    return entry.origin().ownership() == Ownership.GC
        ? Holder.NOWHERE
        : Holder.UNKNOWN.in(Holder.Place.STACK);
  }

  private State stateOf(Entry entry, Holder holder, boolean several, boolean inDoubt) {
    Origin origin = entry.origin();
    Trace released = entry.released();
    if (origin.isSettled()) {
      return origin.state();
    }
    if (entry.isAbandoned()) {
      return origin.isExpectedToLeak() ? State.PERMANENT : State.LEAKED;
    }
    if (released != null && origin.ownership() != Ownership.LIBRARY) {
      boolean byTheGc = released.isByCleaner() || origin.ownership() == Ownership.GC;
      return byTheGc ? State.GARBAGE : State.LIVE;
    }
    Stack.Traits traits = origin.stack().traits();
    return Judge.judge(
        new Judge.Facts(
            origin.ownership(),
            holder.place(),
            moment.ended(),
            several,
            traits.direct() || entry.handled() != null,
            isSetUp(entry),
            entry.isSpare(),
            inDoubt || entry.mayBeReleasedUnseen() || ledger.isInDoubt(entry)));
  }

  private boolean isSetUp(Entry entry) {
    return entry.origin().stack().traits().initializer() || (moment.ended() && entry.isSetUp());
  }

  /** A cleaner that is due may turn out not to free its block. */
  private boolean isSuspect(int index) {
    return entries.get(index).origin().needsRelease()
        && (states[index] == State.LEAKED
            || (moment.ended() && holders[index].place() == Holder.Place.DUE_CLEANER));
  }

  /** Only a collection tells a dead owner or variable from one that is on a stack. */
  private boolean needsCollection(int index) {
    Entry entry = entries.get(index);
    Origin origin = entry.origin();
    if (origin.isSettled() || !(origin.needsRelease() || origin.ownership() == Ownership.GC)) {
      return false;
    }
    return switch (holders[index].place()) {
      case NOWHERE -> entry.owner() != null || searcher == null;
      case STACK, DUE_CLEANER -> true;
      default -> false;
    };
  }

  /** Returns false if the JVM ignores requests for a collection. */
  private boolean collectGarbage() {
    Reference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    // What a finalizer can reach outlives the first collection that finds it dead.
    if (!BoundedWait.until(() -> indexes(this::outlivedCollection).length == 0, BRIEF)) {
      System.gc();
    }
    return canary.refersTo(null);
  }

  private boolean outlivedCollection(int index) {
    Entry entry = entries.get(index);
    return needsCollection(index)
        && entry.origin().needsRelease()
        && holders[index].place() == Holder.Place.NOWHERE
        && entry.owner() != null
        && !entry.isOwnerCollected();
  }

  /** Returns false if blocks were still being released when time ran out. */
  private boolean awaitReleases(int[] suspects, Holder[] before) {
    boolean expected =
        moment.test() != null
            || Arrays.stream(suspects).anyMatch(i -> before[i].place() == Holder.Place.DUE_CLEANER)
            || threads().areAtWork();
    return BoundedWait.untilZero(
            () -> Arrays.stream(suspects).filter(index -> isUnreleased(entries.get(index))).count(),
            expected ? moment.quiet() : BRIEF,
            moment.limit())
        || moment.test() != null;
  }

  private boolean isUnreleased(Entry entry) {
    return entry.isLive() && (moment.test() != null || !entry.isOwnerCollected());
  }

  private void spareThoseOnTheMove(Holder[] before, boolean settled) {
    Set<HeldBy> draining = new HashSet<>();
    for (int index = 0; !settled && index < holders.length; index++) {
      if (!entries.get(index).isLive() && before[index].path() != null) {
        draining.add(before[index].path());
      }
    }
    draining.remove(HeldBy.NOTHING);
    for (int index : indexes(each -> states[each] == State.LEAKED)) {
      Entry entry = entries.get(index);
      boolean wasInUse = before[index].place() == Holder.Place.IN_USE;
      if (!entry.isAbandoned()
          && !entry.isOwnerCollected()
          && !entry.origin().isSettled()
          && (wasInUse || draining.contains(holders[index].path()))) {
        states[index] = State.LIVE;
      }
    }
  }

  private List<Ruling> rulings() {
    Map<List<@Nullable Object>, Ruling> rulings = new LinkedHashMap<>();
    for (int index = 0; index < holders.length; index++) {
      Entry entry = entries.get(index);
      State state = states[index];
      HeldBy path = entry.heldBy(pathOf(entry, holders[index], state));
      Trace handled = entry.handled();
      Stack site = handled == null ? null : handled.stack();
      rulings
          .computeIfAbsent(
              Arrays.asList(entry.origin(), state, path, site),
              unused -> new Ruling(entry.origin(), state, path, handled, new ArrayList<>()))
          .entries()
          .add(entry);
    }
    return List.copyOf(rulings.values());
  }

  /** Of a block that was not found and is no leak or garbage either, nothing is known. */
  private static @Nullable HeldBy pathOf(Entry entry, Holder holder, State state) {
    if (entry.isAbandoned() || entry.isOwnerCollected()) {
      return HeldBy.NOTHING;
    }
    boolean unheld =
        state == State.LEAKED || state == State.GARBAGE || state == State.POSSIBLY_LEAKED;
    return holder.place() == Holder.Place.NOWHERE && !unheld ? null : holder.path();
  }

  private Threads threads() {
    Threads threads = new Threads(ledger.stacks().rules());
    if (moment.test() != null) {
      threads.ignore(Thread.currentThread());
    }
    return threads;
  }

  private int[] indexes(IntPredicate wanted) {
    return IntStream.range(0, holders.length).filter(wanted).toArray();
  }
}

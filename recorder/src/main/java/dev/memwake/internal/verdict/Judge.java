package dev.memwake.internal.verdict;

import dev.memwake.format.State;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.OriginStats;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.search.CleanerClaims.Claim;
import dev.memwake.internal.search.CleanerClaims.Readiness;
import dev.memwake.internal.search.ReferencePath.Root;
import dev.memwake.internal.verdict.Holder.Container;
import dev.memwake.internal.verdict.Holder.Purpose;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each block its reason, from the facts as they stand. A block that is held goes by {@link
 * Trend}, and one that is not by {@link LostRule}. It changes no fact, and waits for nothing.
 */
final class Judge {
  /** More handles than this fill no cache, though each has been reset. */
  private static final int MOST_SPARES = 256;

  private final Facts facts;
  private final Reason[] reasons;

  /**
   * All that verdicts depend on.
   *
   * @param results null without the agent
   * @param collected whether a collection has run since the program ended
   * @param draining whether blocks were still being released when the wait for that ran out
   */
  record Facts(
      Ledger ledger,
      VerdictPoint point,
      List<Entry> entries,
      @Nullable SearchResults results,
      Siblings siblings,
      ThreadVariables variables,
      boolean collected,
      boolean draining) {}

  private record PileKey(List<String> path, int holder, String line, boolean spare) {}

  private Judge(Facts facts) {
    this.facts = facts;
    this.reasons = new Reason[facts.entries().size()];
  }

  /** In the order of the entries. */
  static Reason[] judge(Facts facts) {
    Judge judge = new Judge(facts);
    judge.judgeAll();
    judge.allowForUnseenReleases();
    return judge.reasons;
  }

  private void judgeAll() {
    Map<PileKey, LineInHolder> piles = new HashMap<>();
    Set<List<String>> drained = new HashSet<>();
    IntStream.Builder missing = IntStream.builder();
    SearchResults results = facts.results();
    for (int index = 0; index < reasons.length; index++) {
      Entry entry = facts.entries().get(index);
      Holder holder = results == null ? null : results.holderOf(index);
      Reason reason =
          byItself(entry, holder, results == null ? null : results.search().claimOn(index));
      if (reason != null) {
        reasons[index] = reason;
      } else if (results == null || holder == null) {
        missing.add(index);
      } else {
        PileKey key =
            new PileKey(
                holder.pile(), results.search().holderOf(index), lineOf(entry), entry.isSpare());
        piles.computeIfAbsent(key, unused -> new LineInHolder()).add(index, entry);
      }
      if (holder != null && !entry.isLive() && facts.draining()) {
        drained.add(holder.pile());
      }
    }
    piles.forEach(
        (key, members) ->
            members.judge(pile -> judgePile(pile, drained.contains(key.path())), reasons));
    new LostRule(facts, reasons).judge(missing.build().toArray());
  }

  private static String lineOf(Entry entry) {
    Trace handled = entry.handled();
    return handled == null ? entry.origin().line() : handled.stack().siteFrame();
  }

  private void allowForUnseenReleases() {
    for (int index = 0; index < reasons.length; index++) {
      Entry entry = facts.entries().get(index);
      boolean isNewLeak = reasons[index].state() == State.LEAKED && !entry.origin().isSettled();
      if (isNewLeak
          && !entry.isAbandoned()
          && (entry.mayBeReleasedUnseen() || facts.ledger().gaps().isInDoubt(entry))) {
        reasons[index] = Reason.RELEASE_UNSEEN;
      }
    }
  }

  /** Null if the block's verdict depends on its siblings. */
  private @Nullable Reason byItself(Entry entry, @Nullable Holder holder, @Nullable Claim claim) {
    Origin origin = entry.origin();
    Trace released = entry.released();
    if (entry.isAbandoned() && !origin.isSettled()) {
      return origin.isExpectedToLeak() ? Reason.EXPECTED : Reason.DROPPED;
    }
    if (Reason.of(origin) != Reason.NOT_JUDGED) {
      return Reason.of(origin);
    }
    boolean leftToTheGc = origin.ownership() == Ownership.GC;
    if (released != null) {
      return leftToTheGc || released.isByCleaner() ? Reason.AWAITS_CLEANER : Reason.BEING_RELEASED;
    }
    if (leftToTheGc) {
      return leftToTheGc(entry, holder);
    }
    return holder == null ? null : byCleaner(entry, holder, claim);
  }

  private static @Nullable Reason byCleaner(Entry entry, Holder holder, @Nullable Claim claim) {
    if (claim != null && holder.root() == Root.CLEANER) {
      return switch (claim.readiness()) {
        case WAITING -> Reason.HAS_CLEANER;
        case DUE -> Reason.AWAITS_CLEANER;
        case STUCK -> Reason.CLEANER_STUCK;
      };
    }
    return claim != null && claim.readiness() != Readiness.STUCK
        ? Reason.HAS_CLEANER
        : byHolder(entry, holder);
  }

  private Reason leftToTheGc(Entry entry, @Nullable Holder holder) {
    SearchResults results = facts.results();
    if (holder != null) {
      return holder.root() == Root.LOCAL && !facts.point().ended()
          ? Reason.IN_VARIABLE
          : Reason.REFERENCED;
    }
    if (entry.isOwnerCollected()) {
      return Reason.AWAITS_CLEANER;
    }
    if (facts.collected()) {
      return Reason.REFERENCED;
    }
    return results != null && results.isComplete() ? Reason.AWAITS_COLLECTION : Reason.NOT_JUDGED;
  }

  private static @Nullable Reason byHolder(Entry entry, Holder holder) {
    return switch (holder.root()) {
      case CLEANER -> Reason.HAS_CLEANER;

      case CLOSING -> Reason.IN_USE;
      case LIBRARY_DATA -> Reason.SET_UP_OF_C;
      case NATIVE_MEMORY -> entry.isBornInC() ? Reason.SET_UP_OF_C : null;
      // What a class built as it was initialized is a table, however many blocks that has.
      case STATIC, THREAD, LOCAL, TEST ->
          entry.origin().stack().traits().initializer() ? Reason.STATIC_TABLE : null;
    };
  }

  private Reason judgePile(int[] members, boolean draining) {
    SearchResults results = Objects.requireNonNull(facts.results());
    List<Entry> pile = IntStream.of(members).mapToObj(facts.entries()::get).toList();
    Holder holder = Objects.requireNonNull(results.holderOf(members[0]));
    Reason reason;
    if (pile.get(0).isSpare() && pile.size() <= MOST_SPARES) {
      reason = Reason.SPARE;
    } else {
      reason = facts.point().isTest() ? leftByTest(pile, holder) : byTrend(pile, holder);
    }
    if (reason.state() != State.LEAKED) {
      return reason;
    }
    if (draining) {
      return Reason.BEING_RELEASED;
    }

    return results.search().sawAllCleaners() ? reason : Reason.CLEANERS_UNSEEN;
  }

  private Reason byTrend(List<Entry> pile, Holder holder) {
    if (pile.size() == 1) {
      return harmless(holder);
    }
    OriginStats site = facts.siblings().of(pile);
    Trend trend = Trend.of(pile, site);
    boolean isPool = holder.purpose() == Purpose.POOL;
    if (trend == Trend.CAPACITY) {
      return Reason.STILL_USED;
    }
    if (isPool && (trend == Trend.TURNING_OVER || Trend.isReused(pile, site))) {
      return Reason.KNOWN_POOL;
    }
    return trend == Trend.TURNING_OVER ? Reason.TURNING_OVER : byNumber(pile, holder, trend);
  }

  /** What is known of a holder, or its name, counts only where the blocks' lives show little. */
  private Reason byNumber(List<Entry> pile, Holder holder, Trend trend) {
    boolean piling = trend == Trend.PILING_UP;
    boolean many = Trend.isMany(pile);
    if (!(piling && many)) {
      if (holder.purpose() != Purpose.UNKNOWN || !holder.isCertain() || !(piling || many)) {
        return harmless(holder);
      }
      if (isLibrarysOwn(pile, holder)) {
        return Reason.LIBRARYS_OWN;
      }
    }
    if (!facts.point().ended()) {
      return piling ? Reason.PILING_UP : Reason.HELD;
    }
    if (facts.variables().areOneEachForThreads(pile)) {
      return Reason.IN_USE;
    }
    return switch (trend) {
      case PILING_UP -> Reason.PILED_UP;
      case STALLED -> Reason.STALLED;
      default -> Reason.LEFT_IN_NUMBERS;
    };
  }

  /**
   * A test is too short for a trend, and answers for every block that it leaves in a collection.
   */
  private static Reason leftByTest(List<Entry> pile, Holder holder) {
    boolean left =
        holder.root() == Root.TEST
            || holder.container() == Container.OWN_COLLECTION
            || (Trend.callsOf(pile) > 1
                && holder.container() != Container.VARIABLES
                && !isLibrarysOwn(pile, holder));
    return left && holder.isCertain() && !holder.connection() && holder.purpose() != Purpose.POOL
        ? Reason.LEFT_BY_TEST
        : harmless(holder);
  }

  private static Reason harmless(Holder holder) {
    if (!holder.isCertain()) {
      return holder.root() == Root.LOCAL ? Reason.IN_VARIABLE : Reason.IN_NATIVE_MEMORY;
    }
    if (holder.purpose() == Purpose.POOL) {
      return Reason.KNOWN_POOL;
    }
    if (holder.connection()) {
      return Reason.IN_USE;
    }
    return switch (holder.container()) {
      case NONE -> holder.root() == Root.THREAD ? Reason.IN_USE : Reason.IN_FIELD;
      case VARIABLES -> Reason.IN_FIELD;
      case OWN_COLLECTION, LIBRARY_COLLECTION -> Reason.TOO_FEW;
    };
  }

  /** Whether the program's own code was never given the blocks, and does not hold them. */
  private static boolean isLibrarysOwn(List<Entry> pile, Holder holder) {
    return !holder.own()
        && pile.stream()
            .noneMatch(
                block -> block.origin().stack().traits().direct() || block.handled() != null);
  }
}

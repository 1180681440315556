package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Judges the blocks that the program must release and that no field holds. Lost needs proof: the
 * owner was collected, or complete searches kept missing the block and no thread can have it.
 */
final class LostRule {
  /** A C library that left blocks in fewer calls may only have been setting itself up. */
  static final int CALLS_IN_A_LEAK = 8;

  /**
   * Of the blocks that C made at one stack, a smaller share is lost only by a free that was missed.
   */
  private static final int LIVE_PER_LOST = 20;

  private final Judge.Facts facts;
  private final Reason[] reasons;

  LostRule(Judge.Facts facts, Reason[] reasons) {
    this.facts = facts;
    this.reasons = reasons;
  }

  /** Fills in the reasons of the entries at these indexes. */
  void judge(int[] indexes) {
    Map<Origin, IntStream.Builder> byOrigin = new HashMap<>();
    for (int index : indexes) {
      byOrigin.computeIfAbsent(entry(index).origin(), unused -> IntStream.builder()).add(index);
    }
    byOrigin.forEach((origin, alike) -> judgeOrigin(origin, alike.build().toArray()));

    // A variable is the one place that no search can read.
    int[] lost = IntStream.of(indexes).filter(this::mayBeInVariable).toArray();
    if (lost.length > 0) {
      Map<Entry, Reason> spared =
          facts.variables().spare(IntStream.of(lost).mapToObj(this::entry).toList());
      for (int index : lost) {
        reasons[index] = spared.getOrDefault(entry(index), reasons[index]);
      }
    }
  }

  private void judgeOrigin(Origin origin, int[] alike) {
    Reason ofC = entry(alike[0]).isBornInC() ? excuseOfC(origin, alike) : null;
    for (int index : alike) {
      reasons[index] = ofC == null ? byProof(index) : ofC;
    }
  }

  /** C's own memory is searched only at the end, when its threads have stopped moving pointers. */
  private @Nullable Reason excuseOfC(Origin origin, int[] alike) {
    if (!facts.point().ended()) {
      return Reason.C_MAY_HOLD;
    }
    boolean repeats =
        !origin.stack().traits().initializer()
            && Trend.callsOf(IntStream.of(alike).mapToObj(this::entry).toList()) >= CALLS_IN_A_LEAK;
    return repeats && (long) LIVE_PER_LOST * alike.length >= origin.liveCount()
        ? null
        : Reason.SET_UP_OF_C;
  }

  private Reason byProof(int index) {
    Entry entry = entry(index);
    SearchResults results = facts.results();
    boolean ended = facts.point().ended();
    if (entry.isOwnerCollected()) {
      return Reason.DROPPED;
    }
    if (results == null) {
      if (!ended || !facts.point().closing().isEmpty()) {
        return Reason.NOT_JUDGED;
      }
      return entry.origin().stack().traits().initializer()
          ? Reason.STATIC_TABLE
          : Reason.NEVER_RELEASED;
    }
    if (entry.owner() != null && (facts.collected() || !ended)) {
      return ended ? Reason.IN_VARIABLE : Reason.OWNER_UNPROVEN;
    }
    if (results.isSurelyMissing(index)) {
      return Reason.LOST;
    }
    return results.isComplete() ? Reason.NOT_CONFIRMED : Reason.NOT_SEARCHED;
  }

  private boolean mayBeInVariable(int index) {
    return switch (reasons[index]) {
      case LOST, NOT_CONFIRMED, NOT_SEARCHED, NEVER_RELEASED -> !entry(index).isBornInC();
      default -> false;
    };
  }

  private Entry entry(int index) {
    return facts.entries().get(index);
  }
}

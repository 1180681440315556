package dev.memwake.internal.verdict;

import dev.memwake.format.State;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.LikelySites;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The blocks of one line in one holder, by their indexes. If that line is a library's, several
 * sites may lie behind it, and each is judged apart.
 */
final class LineInHolder {
  private final Map<String, Pile> bySite = new HashMap<>();
  private final Map<Integer, Entry> siteless = new HashMap<>();
  private final LikelySites likely = new LikelySites();

  private static final class Pile {
    final IntStream.Builder known = IntStream.builder();
    final List<Integer> likely = new ArrayList<>();

    /** Gives all its blocks one reason. Guesses may neither make a leak nor excuse one. */
    Reason judge(Function<int[], Reason> rule, Reason[] reasons) {
      int[] sure = known.build().toArray();
      int[] guessed = likely.stream().mapToInt(index -> index).toArray();
      // The larger part goes first, since a pile's first block says whose record it is judged by.
      int[] all = sure.length >= guessed.length ? join(sure, guessed) : join(guessed, sure);
      Reason ofAll = rule.apply(all);
      boolean leaksAlone =
          guessed.length == 0 ? isLeak(ofAll) : sure.length > 0 && isLeak(rule.apply(sure));
      Reason reason = isLeak(ofAll) == leaksAlone ? ofAll : Reason.SITE_UNKNOWN;
      IntStream.of(all).forEach(index -> reasons[index] = reason);
      return reason;
    }

    private static int[] join(int[] first, int[] second) {
      return IntStream.concat(IntStream.of(first), IntStream.of(second)).toArray();
    }
  }

  void add(int index, Entry block) {
    likely.add(block, this);
    if (block.lacksSite()) {
      siteless.put(index, block);
    } else {
      pileAt(block.siteStack().siteFrame()).known.add(index);
    }
  }

  /** Fills in the reasons of its blocks, by a rule for the indexes of one pile. */
  void judge(Function<int[], Reason> rule, Reason[] reasons) {
    Map<Integer, List<String>> undecided = new HashMap<>();
    siteless.forEach(
        (index, block) -> {
          // A handler may have given a site's only block another site since it was compared.
          List<String> sites =
              likely.candidatesFor(block, this).stream()
                  .map(Stack::siteFrame)
                  .filter(bySite::containsKey)
                  .toList();
          if (sites.size() > 1) {
            undecided.put(index, sites);
          } else {
            pileAt(sites.isEmpty() ? "" : sites.get(0)).likely.add(index);
          }
        });
    Map<String, Reason> verdicts = new HashMap<>();
    bySite.forEach((site, pile) -> verdicts.put(site, pile.judge(rule, reasons)));
    undecided.forEach(
        (index, sites) ->
            reasons[index] =
                agreed(
                    sites.stream()
                        .map(site -> Objects.requireNonNull(verdicts.get(site)))
                        .toList()));
  }

  /** The reason of a block that may be any of several sites', given theirs. */
  private static Reason agreed(List<Reason> ofSites) {
    long leaks = ofSites.stream().filter(LineInHolder::isLeak).count();
    return leaks == 0 || leaks == ofSites.size() ? ofSites.get(0) : Reason.SITE_UNKNOWN;
  }

  private static boolean isLeak(Reason reason) {
    return reason.state() == State.LEAKED;
  }

  private Pile pileAt(String site) {
    return bySite.computeIfAbsent(site, unused -> new Pile());
  }
}

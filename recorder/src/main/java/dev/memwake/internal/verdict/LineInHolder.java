package dev.memwake.internal.verdict;

import dev.memwake.format.State;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.LikelySites;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Comparator;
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

    /** The larger part goes first, since a pile's first block says whether its site is known. */
    int[] members() {
      int[] sure = known.build().toArray();
      IntStream others = likely.stream().mapToInt(index -> index);
      return (sure.length >= likely.size()
              ? IntStream.concat(IntStream.of(sure), others)
              : IntStream.concat(others, IntStream.of(sure)))
          .toArray();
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
    bySite.forEach(
        (site, pile) -> {
          int[] members = pile.members();
          Reason reason = rule.apply(members);
          verdicts.put(site, reason);
          IntStream.of(members).forEach(index -> reasons[index] = reason);
        });
    // A block that may be any of several sites' is a leak only if they all leak.
    undecided.forEach(
        (index, sites) ->
            reasons[index] =
                sites.stream()
                    .map(site -> Objects.requireNonNull(verdicts.get(site)))
                    .min(Comparator.comparing(reason -> reason.state() == State.LEAKED))
                    .orElseThrow());
  }

  private Pile pileAt(String site) {
    return bySite.computeIfAbsent(site, unused -> new Pile());
  }
}

package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The blocks of one line in one holder, by their indexes. If that line is a library's, several
 * sites may lie behind it, and each is judged apart.
 */
final class LineInHolder {
  private final Map<String, IntStream.Builder> bySite = new HashMap<>();
  private final IntStream.Builder siteless = IntStream.builder();

  void add(int index, Entry block) {
    if (block.lacksSite()) {
      siteless.add(index);
    } else {
      bySite
          .computeIfAbsent(block.siteStack().siteFrame(), unused -> IntStream.builder())
          .add(index);
    }
  }

  /** One pile for each site. Blocks that could be any site's go with the largest. */
  List<int[]> split() {
    List<int[]> piles = new ArrayList<>();
    bySite.values().forEach(members -> piles.add(members.build().toArray()));
    piles.sort(Comparator.comparingInt(pile -> -pile.length));
    int[] largest = piles.isEmpty() ? new int[0] : piles.remove(0);
    piles.add(majorityFirst(largest, siteless.build().toArray()));
    return piles;
  }

  /** A pile's first block says whether its site is known. */
  private static int[] majorityFirst(int[] some, int[] others) {
    return some.length < others.length
        ? majorityFirst(others, some)
        : IntStream.concat(IntStream.of(some), IntStream.of(others)).toArray();
  }
}

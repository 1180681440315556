package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.OriginStats;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What became of the blocks that were born as a given one was: at the same stack or, where a hot
 * line took no callers, at the same line.
 */
final class Siblings {
  private final Map<String, List<Origin>> byLine = new HashMap<>();
  private final Map<Stack, List<Origin>> byStack = new HashMap<>();
  private final Map<Stack, OriginStats> stats = new HashMap<>();
  private final Map<String, Optional<Stack>> hotHandOvers = new HashMap<>();

  Siblings(List<Origin> origins) {
    for (Origin origin : origins) {
      if (origin.needsRelease()) {
        // A library's hot line has the blocks of all the sites that call it.
        Stream.of(origin.stack().siteFrame(), origin.line())
            .distinct()
            .forEach(line -> byLine.computeIfAbsent(line, unused -> new ArrayList<>()).add(origin));
        byStack
            .computeIfAbsent(origin.stack().withoutHeat(), unused -> new ArrayList<>())
            .add(origin);
      }
    }
  }

  OriginStats of(Stack born) {
    return stats.computeIfAbsent(born.withoutHeat(), stack -> OriginStats.of(originsOf(stack)));
  }

  OriginStats of(List<Entry> blocks) {
    Set<Stack> stacks = new HashSet<>();
    // The record of a library's line is that of all its callers, so a site's own is better.
    boolean hasSite = !blocks.get(0).lacksSite();
    blocks.stream()
        .filter(block -> !(hasSite && block.lacksSite()))
        .forEach(block -> stacks.add(block.origin().stack().withoutHeat()));
    if (stacks.size() == 1) {
      return of(stacks.iterator().next());
    }
    Set<Origin> origins = new HashSet<>();
    // From that many callers, as under a framework, each stack has little record of its own.
    if (stacks.size() > Trend.FEW) {
      stacks.stream()
          .map(Stack::siteFrame)
          .distinct()
          .forEach(line -> origins.addAll(atLine(line)));
    }
    stacks.forEach(stack -> origins.addAll(originsOf(stack)));
    return OriginStats.of(origins);
  }

  boolean hadARelease(String line) {
    return atLine(line).stream().anyMatch(origin -> origin.stats().releases() > 0);
  }

  /** Where another thread than its maker released a block of this line, while the line was hot. */
  @Nullable Stack hotHandOverAt(String line) {
    return hotHandOvers
        .computeIfAbsent(
            line,
            unused -> handOverAmong(atLine(line).stream().filter(origin -> origin.stack().isHot())))
        .orElse(null);
  }

  static Optional<Stack> handOverAmong(Stream<Origin> origins) {
    return origins.flatMap(origin -> Stream.ofNullable(origin.handedOverTo())).findFirst();
  }

  private List<Origin> originsOf(Stack stack) {
    return stack.wasWalked() ? byStack.getOrDefault(stack, List.of()) : atLine(stack.siteFrame());
  }

  private List<Origin> atLine(String line) {
    return byLine.getOrDefault(line, List.of());
  }
}

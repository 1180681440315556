package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.growth.SiteHistory.Blocks;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds the site for blocks of which only a library's hot line is known. The first block of a leak
 * is often one, since it is what brings the walks back. They count under a site only if it alone
 * has at least as many like them: through that line, with the same fate, and of the same size
 * unless its sizes vary. They keep their own stack.
 *
 * @param <S> what stands for a site
 */
final class LibraryLines<S> {
  /** By line and fate, each site's walked blocks. No site stands for the line itself. */
  private final Map<List<Object>, Map<Optional<S>, Amount>> walked = new HashMap<>();

  /** Some blocks that were born alike, and have met the same fate. */
  private record Group(Stack allocated, Trace handled, Object fate, Amount amount) {
    static Group of(Blocks blocks) {
      Object fate = Arrays.asList(blocks.state(), blocks.origin().source(), blocks.heldBy());
      return new Group(
          blocks.origin().allocated().stack(), blocks.handled(), fate, blocks.amount());
    }

    static Group of(Finding fault) {
      Variant variant = fault.first();
      String faulty = variant.caughtInTheAct() ? fault.detectedSite() : null;
      Object fate = Arrays.asList(fault.kind(), faulty, fault.source(), variant.heldBy());
      return new Group(variant.allocated().stack(), variant.handled(), fate, variant.amount());
    }
  }

  /** Gives each fault that has only a library's line the site of its like. */
  static List<Finding> withSites(List<Finding> faults) {
    var lines = new LibraryLines<String>();
    faults.forEach(fault -> lines.add(fault.site(), Group.of(fault)));
    return faults.stream()
        .map(fault -> lines.siteOf(Group.of(fault)).map(fault::at).orElse(fault))
        .toList();
  }

  /** The same for the live blocks of each origin, once they have their verdicts. */
  static void giveSites(List<Origin> origins) {
    var lines = new LibraryLines<String>();
    List<Origin> live =
        origins.stream().filter(origin -> origin.liveAmount().blocks() > 0).toList();
    live.forEach(origin -> lines.add(origin.site(), origin.liveBlocks()));
    live.forEach(origin -> origin.siteOfItsLike = lines.siteOf(origin.liveBlocks()).orElse(null));
  }

  void add(S site, Blocks blocks) {
    add(site, Group.of(blocks));
  }

  /** With no holder, nothing says that they have anything to do with a site's. */
  Optional<S> siteOf(Blocks blocks) {
    return blocks.heldBy() == null ? Optional.empty() : siteOf(Group.of(blocks));
  }

  private void add(S site, Group group) {
    Stack stack = group.allocated();
    if (stack.wasTaken() && !stack.frames().isEmpty()) {
      stack.above().stream()
          .distinct()
          .forEach(line -> at(line, group).merge(Optional.of(site), group.amount(), Amount::plus));
      at(stack.frames().get(0), group).merge(Optional.empty(), group.amount(), Amount::plus);
    }
  }

  private Optional<S> siteOf(Group group) {
    if (group.allocated().wasTaken() || group.handled().known()) {
      return Optional.empty();
    }
    Amount own = group.amount();
    Map<Optional<S>, Amount> sites = at(group.allocated().frames().get(0), group);
    Predicate<Amount> sameSize =
        amount -> amount.knownBytes() * own.blocks() == own.knownBytes() * amount.blocks();
    Predicate<Amount> varied = amount -> amount.knownBytes() % amount.blocks() != 0;
    List<Optional<S>> fitting =
        sites.entrySet().stream()
            .filter(site -> site.getValue().blocks() >= Math.max(1, own.blocks()))
            .filter(site -> sameSize.or(varied).test(site.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    return fitting.size() == 1 ? fitting.get(0) : Optional.empty();
  }

  private Map<Optional<S>, Amount> at(String line, Group group) {
    return walked.computeIfAbsent(List.of(line, group.fate()), unused -> new HashMap<>());
  }
}

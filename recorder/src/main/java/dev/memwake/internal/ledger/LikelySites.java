package dev.memwake.internal.ledger;

import dev.memwake.internal.hot.Heat;
import dev.memwake.internal.stack.Stack;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the site for blocks of which only a library's hot line is known. The first block of a leak
 * is often one, since it is what brings the walks back. It is compared with the walked blocks that
 * came through the same line and met the same fate, and keeps its own stack.
 */
public final class LikelySites {
  /** A site that made blocks so many times more slowly than another is no rival to it. */
  private static final int FAR_SLOWER = 100;

  private final Map<List<Object>, Kin> byLineAndFate = new HashMap<>();

  private record Site(Stack stack, Spread blocks) {
    Site plus(Site other) {
      return new Site(stack, blocks.plus(other.blocks));
    }
  }

  /** The blocks of one line that met one fate. */
  private static final class Kin {
    final Map<String, Site> sites = new HashMap<>();
    long siteless;
  }

  public static LikelySites among(List<Finding> findings) {
    LikelySites sites = new LikelySites();
    for (Finding finding : findings) {
      Entry example = finding.first().entry();
      if (example != null) {
        sites.add(example, finding.spread(), fateOf(finding.first()));
      }
    }
    return sites;
  }

  /** Blocks with equal fates have the same verdict, or are about to get it. */
  public void add(Entry block, Object fate) {
    add(block, Spread.of(block), fate);
  }

  /**
   * The sites that may have made a block that lacks its own, once all blocks are added. They fit
   * its size, and were making such blocks at about that time. If no site was, one that fits must
   * have come later, with at least as many blocks as the line has without a site.
   */
  public List<Stack> candidatesFor(Entry block, Object fate) {
    Kin kin = kinOf(block, fate);
    List<Site> fitting =
        kin.sites.values().stream().filter(site -> site.blocks().fitsSize(block.size())).toList();
    List<Site> atThatTime =
        fitting.stream()
            .filter(site -> site.blocks().isWithin(kin.siteless + 1, block.id()))
            .toList();
    double quickest = atThatTime.stream().mapToDouble(site -> site.blocks().step()).min().orElse(0);
    Stream<Site> candidates =
        atThatTime.isEmpty()
            ? fitting.stream()
                .filter(site -> site.blocks().lastId() > block.id())
                .filter(site -> site.blocks().blocks() >= kin.siteless)
            : atThatTime.stream().filter(site -> site.blocks().step() < FAR_SLOWER * quickest);
    return candidates.map(Site::stack).toList();
  }

  /** The one candidate for a block that lacks its site. Null for any other block. */
  public @Nullable Stack siteOf(Entry block, Object fate) {
    List<Stack> candidates = block.lacksSite() ? candidatesFor(block, fate) : List.of();
    return candidates.size() == 1 ? candidates.get(0) : null;
  }

  /** The same for the block of a finding's first fault. */
  public @Nullable Stack siteOf(Fault fault) {
    Entry block = fault.entry();
    return block == null ? null : siteOf(block, fateOf(fault));
  }

  private void add(Entry example, Spread blocks, Object fate) {
    Heat heat = example.origin().heat();
    Stack stack = example.origin().stack();
    if (example.lacksSite()) {
      kinOf(example, fate).siteless += blocks.blocks();
    } else if (heat != null && heat.isInLibrary() && example.handled() == null) {
      kinOf(example, fate).sites.merge(stack.siteFrame(), new Site(stack, blocks), Site::plus);
    }
  }

  private Kin kinOf(Entry block, Object fate) {
    return byLineAndFate.computeIfAbsent(List.of(block.origin().line(), fate), unused -> new Kin());
  }

  private static Object fateOf(Fault fault) {
    Trace detected = fault.cause().isCaughtInTheAct() ? fault.detected() : null;
    return Arrays.asList(
        fault.kind(), detected == null ? null : detected.stack().site(), fault.heldBy());
  }
}

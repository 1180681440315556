package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Peak;
import dev.memwake.analyzer.model.StackUsage;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Kind;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What each stack allocated, over all runs. */
final class StackTotals {
  private record Key(String site, String source, List<String> frames) {}

  private final Map<Key, StackUsage> byStack = new LinkedHashMap<>();

  StackTotals(List<RunReplay> runs, List<Finding> findings) {
    for (RunReplay run : runs) {
      for (Origin origin : run.origins) {
        BlockOrigin about = origin.description;
        add(
            new StackUsage(
                origin.site(),
                about.source(),
                about.allocated().stack(),
                about.estimated(),
                origin.liveAmount(),
                Amount.NONE,
                run.footprint.atPeak(origin),
                origin.allocatedAmount()));
      }
    }
    findings.stream().filter(finding -> finding.kind() == Kind.LEAK).forEach(this::addLeak);
  }

  List<StackUsage> stacks() {
    return byStack.values().stream()
        .map(StackTotals::withEarlierBlocks)
        .filter(usage -> usage.allocated().blocks() > 0)
        .sorted(Comparator.comparing(StackUsage::allocated, Amount.LARGEST_FIRST))
        .toList();
  }

  List<Peak.Site> peakSites() {
    Map<List<String>, Peak.Site> sites = new LinkedHashMap<>();
    byStack.values().stream()
        .filter(usage -> usage.atPeak().blocks() > 0)
        .sorted(Comparator.comparing(StackUsage::atPeak, Amount.LARGEST_FIRST))
        .forEach(
            usage ->
                sites.merge(
                    List.of(usage.site(), usage.source()),
                    new Peak.Site(
                        usage.site(),
                        usage.stack().locate(usage.site()),
                        usage.source(),
                        usage.atPeak()),
                    (a, b) ->
                        new Peak.Site(
                            a.site(), a.location(), a.source(), a.amount().plus(b.amount()))));
    return sites.values().stream()
        .sorted(Comparator.comparing(Peak.Site::amount, Amount.LARGEST_FIRST))
        .toList();
  }

  private void addLeak(Finding leak) {
    for (Variant variant : leak.variants()) {
      add(
          new StackUsage(
              leak.site(),
              leak.source(),
              variant.allocated().stack(),
              leak.estimated(),
              Amount.NONE,
              variant.amount(),
              Amount.NONE,
              Amount.NONE));
    }
  }

  private void add(StackUsage usage) {
    byStack.merge(
        new Key(usage.site(), usage.source(), usage.stack().whole()),
        usage,
        (a, b) ->
            new StackUsage(
                a.site(),
                a.source(),
                a.stack(),
                a.estimated() || b.estimated(),
                a.live().plus(b.live()),
                a.leaked().plus(b.leaked()),
                a.atPeak().plus(b.atPeak()),
                a.allocated().plus(b.allocated())));
  }

  /** A block whose Allocate event is not in the recording still counts as allocated. */
  private static StackUsage withEarlierBlocks(StackUsage usage) {
    Amount allocated =
        Collections.min(
            List.of(usage.allocated(), usage.live(), usage.leaked(), usage.atPeak()),
            Amount.LARGEST_FIRST);
    return new StackUsage(
        usage.site(),
        usage.source(),
        usage.stack(),
        usage.estimated(),
        usage.live(),
        usage.leaked(),
        usage.atPeak(),
        allocated);
  }
}

package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.StackUsage;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Hands out the leaks that fail the build to their stacks. A stack's totals are from before the
 * suppressions and the baseline, so whatever else it leaked is excused.
 */
final class FailingLeaks {
  private record Key(String site, String source, Stack stack) {}

  private final Map<Key, Amount> left = new HashMap<>();

  FailingLeaks(List<Finding> findings) {
    for (Finding finding : findings) {
      if (finding.kind() == Kind.LEAK) {
        String site = Frames.stable(finding.site());
        for (Variant variant : finding.variants()) {
          var key = new Key(site, finding.source(), variant.allocated().stack());
          left.merge(key, variant.amount(), Amount::plus);
        }
      }
    }
  }

  /** Call it once for each stack. Those that differ only deep in a library share one variant. */
  Amount takeShareOf(StackUsage usage) {
    var key = new Key(Frames.stable(usage.site()), usage.source(), usage.stack());
    Amount failing = left.getOrDefault(key, Amount.NONE);
    Amount share = failing.blocks() < usage.leaked().blocks() ? failing : usage.leaked();
    left.replace(key, failing.minus(share));
    return share;
  }
}

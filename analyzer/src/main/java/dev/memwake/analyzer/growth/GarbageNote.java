package dev.memwake.analyzer.growth;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Garbage is no bug, but a roomy heap can leave so much of it that the process looks leaky. */
final class GarbageNote {
  private static final long NOTABLE_BYTES = 64 << 20;
  private static final int FRAMES_SHOWN = 4;

  /** The JDK collects before it lets their memory pass {@code -XX:MaxDirectMemorySize}. */
  private static final Set<String> UNDER_THE_DIRECT_LIMIT = Set.of("direct-buffer", "arena");

  private GarbageNote() {}

  /** A note if most of a site's live memory is garbage, and that is much or kept rising. */
  static Optional<String> on(SiteHistory site, boolean rose) {
    List<SiteHistory.Blocks> garbage = site.inState(State.GARBAGE);
    Amount amount = Amount.sum(garbage, SiteHistory.Blocks::amount);
    if (!site.isMostlyGarbage() || !(rose || amount.knownBytes() >= NOTABLE_BYTES)) {
      return Optional.empty();
    }
    SiteHistory.Blocks largest =
        Collections.min(
            garbage, Comparator.comparing(SiteHistory.Blocks::amount, Amount.LARGEST_FIRST));
    return Optional.of(
        site.key().site()
            + " has left "
            + (amount.sized() ? Units.size((double) amount.bytes()) + " in " : "")
            + Units.count(amount.blocks(), "block")
            + " of garbage, which stays until a collection runs. Reuse that memory or free it"
            + (UNDER_THE_DIRECT_LIMIT.contains(site.key().source())
                ? " yourself, or set -XX:MaxDirectMemorySize so that it forces a collection sooner."
                : " yourself, since only the Java heap's own needs start a collection.")
            + " It was allocated at "
            + largest.origin().allocated().stack().frames().stream()
                .limit(FRAMES_SHOWN)
                .collect(Collectors.joining(", from "))
            + ".");
  }
}

package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Garbage is no bug, but a roomy heap can leave so much of it that the process looks leaky. */
final class GarbageNote {
  private static final long NOTABLE_BYTES = 64 << 20;
  private static final int FRAMES_SHOWN = 4;

  private GarbageNote() {}

  /** A note if most of a site's live memory is garbage, and that is much or rose throughout. */
  static Optional<String> on(Trend trend, boolean rose) {
    List<Origin> garbage =
        trend.origins.stream().filter(origin -> origin.state == State.GARBAGE).toList();
    Amount amount = Amount.sum(garbage, Origin::liveAmount);
    double measure = trend.measure((double) amount.blocks(), (double) amount.knownBytes());
    if (2 * measure < trend.floor.level() || !(rose || amount.knownBytes() >= NOTABLE_BYTES)) {
      return Optional.empty();
    }
    Origin largest =
        Collections.min(garbage, Comparator.comparing(Origin::liveAmount, Amount.LARGEST_FIRST));
    return Optional.of(
        trend.key.site()
            + " has left "
            + (amount.sized() ? Units.size((double) amount.bytes()) + " in " : "")
            + Units.count(amount.blocks(), "block")
            + " of garbage, which stays until a collection runs. Reuse that memory or free it"
            + " yourself, or set -XX:MaxDirectMemorySize so that direct buffers force a collection"
            + " sooner. It was allocated at "
            + largest.description.allocated().stack().frames().stream()
                .limit(FRAMES_SHOWN)
                .collect(Collectors.joining(", from "))
            + ".");
  }
}

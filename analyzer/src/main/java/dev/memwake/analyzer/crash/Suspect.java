package dev.memwake.analyzer.crash;

import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.Trace;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A block that a crash may have hit.
 *
 * @param changed when it was allocated or freed
 * @param freed null while it is live
 */
public record Suspect(
    BlockOrigin origin, long address, long size, long changed, @Nullable Supplier<Trace> freed) {
  /** Zero for an address inside it. */
  long distanceTo(long other) {
    return other < address ? address - other : Math.max(0, other - (address + size) + 1);
  }
}

package dev.memwake.internal.verdict;

import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The verdict on blocks that were born alike and are held alike.
 *
 * @param heldBy null if it is not known
 * @param handled the last of the program's code that handled them, if none allocated them
 * @param likelySite where they count, if only a library's hot line is known of them
 */
public record Ruling(
    Origin origin,
    Reason reason,
    @Nullable HeldBy heldBy,
    @Nullable Trace handled,
    @Nullable Stack likelySite,
    List<Entry> entries) {
  public State state() {
    return reason.state();
  }

  /** The stack that has their site. */
  public Stack siteStack() {
    return handled == null
        ? Objects.requireNonNullElse(likelySite, origin.stack())
        : handled.stack();
  }

  /** Whether they are leaks that no finding has yet. */
  public boolean isNewLeak() {
    return state() == State.LEAKED && !origin.isSettled();
  }

  /** Whether the program has yet to release them, and a later verdict may find that it did not. */
  public boolean isOpen() {
    return origin.needsRelease() && (state() == State.LIVE || state() == State.POOL);
  }

  public double bytes() {
    return entries.stream().mapToDouble(Entry::weightedBytes).sum();
  }
}

package dev.memwake.analyzer.model;

import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of a finding that share a cause, a test, their stacks, their holder and their history.
 *
 * @param occurrences how often it happened, with repeats on one block
 * @param handled the last of the program's code that had them, if none of it allocated them
 * @param heldBy null if it is not known
 */
public record Variant(
    Cause cause,
    Amount amount,
    long occurrences,
    @Nullable String test,
    Trace allocated,
    Trace handled,
    Trace freed,
    Trace detected,
    @Nullable HeldBy heldBy,
    Example example) {

  public boolean caughtInTheAct() {
    return cause.isCaughtInTheAct();
  }

  /** Whether some of its stacks or history were not taken, since its line was hot. */
  public boolean lacksStacks() {
    return Stream.of(allocated, handled, freed).anyMatch(trace -> !trace.stack().wasTaken())
        || example.history().contains(Frames.NOT_TAKEN);
  }

  /** The stack that starts at their site. */
  public Stack siteStack() {
    return (handled.known() ? handled : allocated).stack();
  }

  public Variant withTotals(Amount total, long times) {
    return new Variant(
        cause, total, times, test, allocated, handled, freed, detected, heldBy, example);
  }

  public Variant plus(Variant other) {
    return withTotals(amount.plus(other.amount), occurrences + other.occurrences);
  }
}

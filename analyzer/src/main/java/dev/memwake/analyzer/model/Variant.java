package dev.memwake.analyzer.model;

import org.jspecify.annotations.Nullable;

/**
 * The blocks of a finding that share a cause, a test and all three stacks.
 *
 * @param cause as in docs/events.md, or {@code growth}
 * @param occurrences how often it happened, with repeats on one block
 */
public record Variant(
    String cause,
    Amount amount,
    long occurrences,
    @Nullable String test,
    Trace allocated,
    Trace freed,
    Trace detected,
    Example example) {

  /** Whether the detected stack is the faulty line, rather than where the fault came to light. */
  public boolean caughtInTheAct() {
    return switch (cause) {
      case "read", "write", "release", "interior", "not-owned", "unknown", "call" -> true;
      default -> false;
    };
  }

  public Variant plus(Variant other) {
    return new Variant(
        cause,
        amount.plus(other.amount),
        occurrences + other.occurrences,
        test,
        allocated,
        freed,
        detected,
        example);
  }
}

package dev.memwake.internal.ledger;

import dev.memwake.format.State;

/** Who is to release a block. It is all that a source says of whether the block can leak. */
public enum Ownership {
  PROGRAM(State.LIVE),

  /** The program, which may do so in C, unseen. */
  PROGRAM_OR_C(State.LIVE),

  GC(State.LIVE),

  /** It is a thread, which the JVM releases when it ends. */
  JVM(State.LIVE),

  /** It is capacity that a pool or the JDK holds for itself. */
  LIBRARY(State.POOL),

  /** It cannot be released, as in the global arena. */
  NOBODY(State.PERMANENT);

  private final State unjudged;

  Ownership(State unjudged) {
    this.unjudged = unjudged;
  }

  /** The state of such a block while nothing is known of its holder. */
  public State unjudged() {
    return unjudged;
  }

  /** Whether a block that is never released may be a leak. */
  public boolean needsRelease() {
    return this == PROGRAM || this == PROGRAM_OR_C;
  }
}

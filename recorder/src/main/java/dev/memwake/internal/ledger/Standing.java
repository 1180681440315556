package dev.memwake.internal.ledger;

/** What is expected of a live block, which decides the verdict on it at exit. */
public enum Standing {
  /** The program must release it. */
  EXPLICIT("live"),
  /** The program must release it, but may do so in C, unseen. */
  FOREIGN("live"),
  /** The GC releases it. */
  COLLECTED("live"),
  /** Capacity that a pool or the JDK holds for itself. */
  POOL("pool"),
  /** Meant to last as long as the process. */
  PERMANENT("permanent"),
  /** No leak: its release was refused, which is its bug, or it was born during the exit. */
  EXCUSED("live"),
  /** In use by a service that was still running at exit. */
  IN_USE("live"),
  /** A test said that it would leak this. */
  EXPECTED("permanent"),
  /** Unreachable, and the GC's to release. */
  GARBAGE("garbage"),
  /** Already reported as a leak. */
  LEAKED("leaked");

  private final String state;

  Standing(String state) {
    this.state = state;
  }

  /** The state that reports show while the program runs. */
  public String state() {
    return state;
  }

  /** Whether a block that is never released may be a leak. */
  public boolean needsRelease() {
    return this == EXPLICIT || this == FOREIGN;
  }
}

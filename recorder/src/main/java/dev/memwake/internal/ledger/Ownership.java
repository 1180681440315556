package dev.memwake.internal.ledger;

/** Who is to release a block. It is all that a source says of whether the block can leak. */
public enum Ownership {
  PROGRAM,
  /** The program, which may do so in C, unseen. */
  PROGRAM_OR_C,
  GC,
  /** C code or the JVM, of whose blocks too few are known to tell what is lost. */
  NATIVE_CODE,
  /** It is a thread, which the JVM releases when it ends. */
  JVM,
  /** It is capacity that a pool or the JDK holds for itself. */
  LIBRARY,
  /** It cannot be released, as in the global arena. */
  NOBODY;

  /** Whether a block that is never released may be a leak. */
  public boolean needsRelease() {
    return this == PROGRAM || this == PROGRAM_OR_C;
  }
}

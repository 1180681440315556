package dev.memwake.internal.search;

/** Ends a search that has run out of heap, native memory or time. What it has found stands. */
public final class CutShort extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CutShort() {
    super(null, null, false, false);
  }
}

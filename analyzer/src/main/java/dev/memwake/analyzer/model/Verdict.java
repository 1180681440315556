package dev.memwake.analyzer.model;

/** The answer in one word, which decides the exit status. */
public enum Verdict {
  CLEAN,
  FINDINGS,
  /** No finding, but a gap could hide one. */
  INCONCLUSIVE
}

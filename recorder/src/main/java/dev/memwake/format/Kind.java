package dev.memwake.format;

/** What is wrong. Reports list findings in this order: corruption first. */
public enum Kind implements Labelled {
  OVERFLOW,
  UNDERFLOW,
  USE_AFTER_FREE,
  DOUBLE_FREE,
  INVALID_FREE,
  ZOMBIE_CALL,
  OUT_OF_MEMORY,
  LEAK,
  GROWTH;

  /** Whether the program did something to a block that it must not, rather than kept too many. */
  public boolean isMisuse() {
    return compareTo(OUT_OF_MEMORY) < 0;
  }
}

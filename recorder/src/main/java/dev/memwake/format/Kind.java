package dev.memwake.format;

/** What is wrong. Reports list findings in this order: corruption first. */
public enum Kind implements Labelled {
  OVERFLOW,
  UNDERFLOW,
  USE_AFTER_FREE,
  DOUBLE_FREE,
  INVALID_FREE,
  ZOMBIE_CALL,
  CRASH,
  OUT_OF_MEMORY,
  LEAK,
  GROWTH;

  /** Whether the program did something to a block that it must not, rather than kept too many. */
  public boolean isMisuse() {
    return compareTo(OUT_OF_MEMORY) < 0;
  }

  /** Where a bad access of this kind fell, from the offset of its first bad byte. */
  public String place(long offset, long size, String block) {
    return switch (this) {
      case OVERFLOW -> Units.count(offset - size, "byte") + " past the end of " + block;
      case UNDERFLOW -> Units.count(-offset, "byte") + " before the start of " + block;
      default -> "at offset " + offset + " of " + block + " after it was freed";
    };
  }
}

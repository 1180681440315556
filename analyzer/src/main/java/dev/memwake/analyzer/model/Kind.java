package dev.memwake.analyzer.model;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What is wrong. Reports list findings in this order: corruption first. */
public enum Kind {
  OVERFLOW,
  UNDERFLOW,
  USE_AFTER_FREE,
  DOUBLE_FREE,
  INVALID_FREE,
  ZOMBIE_CALL,
  LEAK,
  GROWTH;

  /** The name in events and reports, such as {@code use-after-free}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static Optional<Kind> labelled(String label) {
    return Arrays.stream(values()).filter(kind -> kind.label().equals(label)).findFirst();
  }
}

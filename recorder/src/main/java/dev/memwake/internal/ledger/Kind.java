package dev.memwake.internal.ledger;

import java.util.Locale;

/** The kinds of bug that the recorder can see. */
public enum Kind {
  LEAK,
  OVERFLOW,
  UNDERFLOW,
  USE_AFTER_FREE,
  DOUBLE_FREE,
  INVALID_FREE,
  ZOMBIE_CALL;

  /** The word in events and reports. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

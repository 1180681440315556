package dev.memwake.analyzer.model;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Why a block is live. Only {@link #LEAKED} is a finding. */
public enum State {
  LEAKED,
  POSSIBLY_LEAKED,
  LIVE,
  REACHABLE,
  GARBAGE,
  POOL,
  PERMANENT;

  /** The name in events and reports, such as {@code possibly-leaked}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static Optional<State> labelled(String label) {
    return Arrays.stream(values()).filter(state -> state.label().equals(label)).findFirst();
  }
}

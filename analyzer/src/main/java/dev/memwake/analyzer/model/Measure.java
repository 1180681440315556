package dev.memwake.analyzer.model;

import java.util.Locale;

/** Which of a stack's blocks a flame graph counts. */
public enum Measure {
  LEAKED,
  LIVE,
  PEAK,
  ALLOCATED;

  public Amount of(StackUsage usage) {
    return switch (this) {
      case LEAKED -> usage.leaked();
      case LIVE -> usage.live();
      case PEAK -> usage.atPeak();
      case ALLOCATED -> usage.allocated();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

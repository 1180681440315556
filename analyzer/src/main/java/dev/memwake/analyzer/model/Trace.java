package dev.memwake.analyzer.model;

import org.jspecify.annotations.Nullable;

/** One step in a block's life: which thread took it, and where. */
public record Trace(@Nullable String thread, Stack stack) {
  public static final Trace NONE = new Trace(null, Stack.EMPTY);

  public boolean known() {
    return !stack.frames().isEmpty();
  }
}

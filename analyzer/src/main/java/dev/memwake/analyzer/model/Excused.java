package dev.memwake.analyzer.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user's suppressions and baseline took out of an analysis's findings.
 *
 * @param suppressions one for each line of the suppression files, used or not
 */
public record Excused(List<Suppressed> suppressions, @Nullable Comparison baseline) {
  public static final Excused NOTHING = new Excused(List.of(), null);
}

package dev.memwake.analyzer.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One bug.
 *
 * @param fingerprint the same in every run and after edits that only move lines
 * @param site where the blocks were allocated
 * @param estimated whether the totals come from samples
 * @param variants never empty, largest first
 * @param growth only for {@link Kind#GROWTH}
 */
public record Finding(
    Kind kind,
    String source,
    String fingerprint,
    String site,
    @Nullable String detectedSite,
    boolean estimated,
    List<Variant> variants,
    @Nullable Growth growth) {

  /** The largest variant, which a report shows first. */
  public Variant first() {
    return variants.get(0);
  }

  public Amount amount() {
    return Amount.sum(variants, Variant::amount);
  }

  public long occurrences() {
    return variants.stream().mapToLong(Variant::occurrences).sum();
  }
}

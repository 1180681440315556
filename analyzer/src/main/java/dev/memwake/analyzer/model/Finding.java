package dev.memwake.analyzer.model;

import dev.memwake.format.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One bug.
 *
 * @param fingerprint the same in every run and after edits that only move lines
 * @param site the program's method that allocated the blocks, or else the last that handled them
 * @param estimated whether the totals come from samples
 * @param variants never empty, largest first, but those that lack stacks come last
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

  /** The faulty line if it was caught, or else the site's. */
  public String location() {
    return (first().caughtInTheAct() && first().detected().known())
        ? first().detected().stack().frames().get(0)
        : first().siteStack().locate(site);
  }

  /** The blocks from each line of the site's method, largest first. */
  public Map<String, Amount> lines() {
    Map<String, Amount> lines = new LinkedHashMap<>();
    variants.forEach(
        each -> lines.merge(each.siteStack().locate(site), each.amount(), Amount::plus));
    return lines;
  }

  public Amount amount() {
    return Amount.sum(variants, Variant::amount);
  }

  /** The share of its bytes, or of its blocks if it has no size, that these variants have. */
  public double shareOf(List<Variant> some) {
    Amount all = amount();
    Amount part = Amount.sum(some, Variant::amount);
    return all.knownBytes() > 0
        ? part.knownBytes() / (double) all.bytes()
        : part.blocks() / (double) all.blocks();
  }

  public long occurrences() {
    return variants.stream().mapToLong(Variant::occurrences).sum();
  }
}

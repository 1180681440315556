package dev.memwake.analyzer.model;

import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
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

  /** One fault, before it is grouped with the others of its bug. */
  public static Finding of(
      Kind kind,
      String source,
      String site,
      @Nullable String detectedSite,
      boolean estimated,
      Variant variant) {
    String fingerprint =
        fingerprint(kind, source, site, variant.caughtInTheAct() ? detectedSite : null);
    return new Finding(
        kind, source, fingerprint, site, detectedSite, estimated, List.of(variant), null);
  }

  public static Finding ofGrowth(
      String source, String site, boolean estimated, List<Variant> variants, Growth growth) {
    String fingerprint = fingerprint(Kind.GROWTH, source, site, null);
    return new Finding(Kind.GROWTH, source, fingerprint, site, null, estimated, variants, growth);
  }

  /** A leak's cause is left out, since it depends on when the GC happened to run. */
  private static String fingerprint(
      Kind kind, String source, String site, @Nullable String faulty) {
    String place = faulty == null ? "" : Frames.stable(faulty);
    var checksum = new CRC32();
    checksum.update(
        String.join("\n", kind.label(), source, Frames.stable(site), place)
            .getBytes(StandardCharsets.UTF_8));
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }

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
    variants.forEach(each -> lines.merge(lineOf(each), each.amount(), Amount::plus));
    return lines;
  }

  /** Growth in one holder may have variants from other sites, and any may have only a library's. */
  private String lineOf(Variant variant) {
    Stack stack = variant.siteStack();
    String line = stack.locate(site);
    if (!line.equals(site) || stack.frames().isEmpty()) {
      return line;
    }
    if (stack.wasTaken()) {
      return kind == Kind.GROWTH ? stack.frames().get(0) : line;
    }
    List<String> known =
        variants.stream()
            .map(Variant::siteStack)
            .filter(Stack::wasTaken)
            .map(each -> each.locate(site))
            .distinct()
            .toList();
    return known.size() == 1 ? known.get(0) : stack.frames().get(0);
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

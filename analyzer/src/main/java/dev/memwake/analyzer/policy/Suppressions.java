package dev.memwake.analyzer.policy;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Excused;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.model.Suppressed;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import dev.memwake.format.Suppression;
import dev.memwake.format.SuppressionList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Hides the stacks of findings that the user has accepted. The first line that matches counts. */
public final class Suppressions {
  private final SuppressionList rules;

  private Suppressions(SuppressionList rules) {
    this.rules = rules;
  }

  /**
   * Reads suppression files.
   *
   * @throws Refusal if one cannot be read, or has a bad line
   */
  public static Suppressions read(List<Path> files) {
    try {
      return new Suppressions(SuppressionList.read(files));
    } catch (IllegalArgumentException e) {
      throw new Refusal(String.valueOf(e.getMessage()));
    }
  }

  public Analysis applyTo(Analysis analysis) {
    if (rules.lines().isEmpty()) {
      return analysis;
    }
    List<Finding> left = new ArrayList<>();
    var hidden = new IdentityHashMap<Suppression, List<Amount>>();
    for (Finding finding : analysis.findings()) {
      finding.variants().stream()
          .collect(Collectors.groupingBy(variant -> firstRule(finding, variant)))
          .forEach(
              (rule, variants) -> {
                if (rule.isEmpty()) {
                  left.add(narrowed(finding, variants));
                } else {
                  Amount amount = Amount.sum(variants, Variant::amount);
                  hidden.computeIfAbsent(rule.get(), unused -> new ArrayList<>()).add(amount);
                }
              });
    }
    List<Suppressed> counts =
        rules.lines().stream()
            .map(rule -> count(rule, hidden.getOrDefault(rule, List.of())))
            .toList();
    return analysis.excusing(left, new Excused(counts, null), List.of());
  }

  private Optional<Suppression> firstRule(Finding finding, Variant variant) {
    Stream<String> frames =
        Stream.of(
                variant.allocated().stack().whole(),
                variant.handled().stack().whole(),
                holdersOf(finding, variant),
                variant.detected().stack().whole())
            .flatMap(List::stream);
    return rules.firstMatch(finding.kind(), finding.source(), finding.site(), frames);
  }

  /** A growth's newest blocks came after the search, and go with the others from their stack. */
  private static List<String> holdersOf(Finding finding, Variant variant) {
    boolean unsearched = variant.heldBy() == null && finding.kind() == Kind.GROWTH;
    return (unsearched ? finding.variants().stream() : Stream.of(variant))
        .filter(each -> each.allocated().stack().equals(variant.allocated().stack()))
        .flatMap(each -> Stream.ofNullable(each.heldBy()))
        .flatMap(path -> path.steps().stream())
        .toList();
  }

  private static Suppressed count(Suppression rule, List<Amount> hidden) {
    return new Suppressed(
        rule.line().file().toString(),
        rule.line().number(),
        rule.kind().label() + ":" + rule.pattern(),
        hidden.size(),
        Amount.sum(hidden, amount -> amount));
  }

  private static Finding narrowed(Finding finding, List<Variant> variants) {
    if (variants.size() == finding.variants().size()) {
      return finding;
    }
    Growth growth = finding.growth();
    if (growth != null) {
      // Only the site has a rate, so its stacks get their share of it.
      growth =
          new Growth(
              growth.perSecond() * finding.shareOf(variants), growth.began(), growth.over(), null);
    }
    List<String> detected = variants.get(0).detected().stack().frames();
    return new Finding(
        finding.kind(),
        finding.source(),
        finding.fingerprint(),
        finding.site(),
        detected.isEmpty() ? null : Frames.method(detected.get(0)),
        finding.estimated(),
        variants,
        growth);
  }
}

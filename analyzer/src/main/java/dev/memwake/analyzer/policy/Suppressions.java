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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Hides the stacks of findings that the user has accepted. The first line that matches counts. */
public final class Suppressions {
  private final List<Suppression> rules;

  /** Stacks share most of their frames, so each frame meets the rules once. */
  private final Map<Kind, Map<String, Integer>> firstRuleByFrame = new EnumMap<>(Kind.class);

  private Suppressions(List<Suppression> rules) {
    this.rules = rules;
  }

  /**
   * Reads suppression files.
   *
   * @throws Refusal if one cannot be read, or has a bad line
   */
  public static Suppressions read(List<Path> files) {
    try {
      return new Suppressions(
          files.stream().flatMap(file -> Suppression.readAll(file).stream()).toList());
    } catch (IllegalArgumentException e) {
      throw new Refusal(String.valueOf(e.getMessage()));
    }
  }

  public Analysis applyTo(Analysis analysis) {
    if (rules.isEmpty()) {
      return analysis;
    }
    List<Finding> left = new ArrayList<>();
    Map<Integer, List<Amount>> hidden = new HashMap<>();
    for (Finding finding : analysis.findings()) {
      finding.variants().stream()
          .collect(Collectors.groupingBy(variant -> firstRule(finding, variant)))
          .forEach(
              (rule, variants) -> {
                if (rule == rules.size()) {
                  left.add(narrowed(finding, variants));
                } else {
                  Amount amount = Amount.sum(variants, Variant::amount);
                  hidden.computeIfAbsent(rule, unused -> new ArrayList<>()).add(amount);
                }
              });
    }
    List<Suppressed> counts =
        IntStream.range(0, rules.size())
            .mapToObj(i -> count(rules.get(i), hidden.getOrDefault(i, List.of())))
            .toList();
    return analysis.excusing(left, new Excused(counts, null), List.of());
  }

  /** The index of the first rule that matches, or the number of rules if none does. */
  private int firstRule(Finding finding, Variant variant) {
    Kind kind = finding.kind();
    Map<String, Integer> known = firstRuleByFrame.computeIfAbsent(kind, unused -> new HashMap<>());
    return Stream.of(
            List.of(finding.site()),
            variant.allocated().stack().whole(),
            variant.handled().stack().whole(),
            holdersOf(finding, variant),
            variant.detected().stack().whole())
        .flatMap(List::stream)
        .mapToInt(frame -> known.computeIfAbsent(frame, unused -> firstRule(kind, frame)))
        .min()
        .orElseThrow();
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

  private int firstRule(Kind kind, String frame) {
    return IntStream.range(0, rules.size())
        .filter(i -> rules.get(i).kind() == kind && rules.get(i).matches(frame))
        .findFirst()
        .orElse(rules.size());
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
      growth = new Growth(growth.perSecond() * finding.shareOf(variants), growth.over(), null);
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

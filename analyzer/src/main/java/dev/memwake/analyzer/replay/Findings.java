package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Groups faults into one finding for each bug. */
final class Findings {
  /** The JDK's own tables hold blocks of every cause. */
  private static final Pattern STATIC_OF_THE_JDK = Pattern.compile("static (java|jdk|sun)\\.");

  /** Corruption comes first. Leaks and growth rank together, by size. */
  private static final Comparator<Finding> WORST_FIRST =
      Comparator.comparing(
              (Finding finding) -> finding.kind() == Kind.GROWTH ? Kind.LEAK : finding.kind())
          .thenComparing(Finding::amount, Amount.LARGEST_FIRST)
          .thenComparing(Finding::site)
          .thenComparing(Finding::fingerprint);

  private Findings() {}

  /** One finding for each fingerprint, and for each collection that grows, worst first. */
  static List<Finding> grouped(List<Finding> parts) {
    Map<List<Object>, List<Finding>> groups = new LinkedHashMap<>();
    for (Finding part : parts) {
      // The site keeps apart two bugs whose 32 bits happen to agree.
      List<Object> key = List.of(part.fingerprint(), Frames.stable(part.site()));
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(part);
    }
    Map<Object, List<Finding>> causes = new LinkedHashMap<>();
    groups.values().stream()
        .map(Findings::merged)
        .sorted(WORST_FIRST)
        .forEach(
            finding ->
                causes.computeIfAbsent(causeOf(finding), unused -> new ArrayList<>()).add(finding));
    return causes.values().stream().map(Findings::merged).sorted(WORST_FIRST).toList();
  }

  /** Sites that fill the same collection have one cause, which is that nothing bounds it. */
  private static Object causeOf(Finding finding) {
    HeldBy holder = finding.first().heldBy();
    List<String> path = holder == null ? List.of() : holder.steps();
    int collection = path.size() - 1;
    while (collection > 0 && !path.get(collection).startsWith(HeldBy.ELEMENT)) {
      collection--;
    }
    boolean shared =
        finding.kind() == Kind.GROWTH
            && collection > 0
            && path.get(0).startsWith(HeldBy.STATIC)
            && !STATIC_OF_THE_JDK.matcher(path.get(0)).lookingAt();
    return shared
        ? path.subList(0, collection + 1)
        : List.of(finding.fingerprint(), finding.site());
  }

  private static Finding merged(List<Finding> parts) {
    Map<List<Object>, Variant> variants = new LinkedHashMap<>();
    Map<List<Object>, Finding> owners = new HashMap<>();
    for (Finding part : parts) {
      for (Variant variant : part.variants()) {
        variants.merge(key(variant), variant, Variant::plus);
        owners.putIfAbsent(key(variant), part);
      }
    }
    List<Variant> largestFirst =
        variants.values().stream()
            .sorted(
                Comparator.comparing((Variant variant) -> !isAt(parts.get(0).site(), variant))
                    .thenComparing(Variant::lacksStacks)
                    .thenComparing(Variant::amount, Amount.LARGEST_FIRST))
            .toList();
    Finding lead = owners.getOrDefault(key(largestFirst.get(0)), parts.get(0));
    Growth growth = lead.growth();
    if (growth != null) {
      // A rate in blocks cannot be added to one in bytes.
      growth =
          growth.atRate(
              parts.stream()
                  .filter(part -> part.amount().sized() == lead.amount().sized())
                  .mapToDouble(part -> part.growth() == null ? 0 : part.growth().perSecond())
                  .sum());
    }
    return new Finding(
        lead.kind(),
        lead.source(),
        lead.fingerprint(),
        lead.site(),
        lead.detectedSite(),
        parts.stream().anyMatch(Finding::estimated),
        largestFirst,
        growth);
  }

  /** An out-of-memory finding also has variants from other sites, which must not lead it. */
  private static boolean isAt(String site, Variant variant) {
    return variant.cause() != Cause.LIMIT || !variant.siteStack().locate(site).equals(site);
  }

  private static List<Object> key(Variant variant) {
    return List.of(
        variant.cause(),
        String.valueOf(variant.test()),
        variant.allocated().stack(),
        variant.handled().stack(),
        String.valueOf(variant.heldBy()),
        variant.example().historyId(),
        variant.freed().stack(),
        variant.detected().stack());
  }
}

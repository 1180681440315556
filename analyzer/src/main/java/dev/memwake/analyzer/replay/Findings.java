package dev.memwake.analyzer.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Groups faults into one finding for each bug. */
final class Findings {
  private static final Comparator<Finding> WORST_FIRST =
      Comparator.comparing(Finding::kind)
          .thenComparing(Finding::amount, Amount.LARGEST_FIRST)
          .thenComparing(Finding::site)
          .thenComparing(Finding::fingerprint);

  private Findings() {}

  static Finding of(Event.Fault fault) {
    String faultyLine = fault.variant().caughtInTheAct() ? fault.detectedSite() : null;
    return new Finding(
        fault.kind(),
        fault.source(),
        fingerprint(identity(fault.kind(), fault.source(), fault.site(), faultyLine)),
        fault.site(),
        fault.detectedSite(),
        fault.estimated(),
        List.of(fault.variant()),
        null);
  }

  static Finding growth(
      String source, String site, boolean estimated, List<Variant> variants, Growth growth) {
    String fingerprint = fingerprint(identity(Kind.GROWTH, source, site, null));
    return new Finding(Kind.GROWTH, source, fingerprint, site, null, estimated, variants, growth);
  }

  /** One finding for each fingerprint, worst first. */
  static List<Finding> grouped(List<Finding> parts) {
    Map<List<Object>, List<Finding>> groups = new LinkedHashMap<>();
    for (Finding part : parts) {
      // The site keeps apart two bugs whose 32 bits happen to agree.
      List<Object> key = List.of(part.fingerprint(), Frames.stable(part.site()));
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(part);
    }
    return groups.values().stream().map(Findings::merged).sorted(WORST_FIRST).toList();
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
      double rate =
          parts.stream().mapToDouble(p -> p.growth() == null ? 0 : p.growth().perSecond()).sum();
      growth = new Growth(rate, growth.over(), growth.ages());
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

  /** Only a shortage has variants from other sites than its own. */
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

  /** A leak's cause is left out, since it depends on when the GC happened to run. */
  private static String identity(Kind kind, String source, String site, @Nullable String faulty) {
    String place = faulty == null ? "" : Frames.stable(faulty);
    return String.join("\n", kind.label(), source, Frames.stable(site), place);
  }

  private static String fingerprint(String identity) {
    var checksum = new CRC32();
    checksum.update(identity.getBytes(UTF_8));
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }
}

package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.format.Units;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What every format says of an analysis and of its findings, as plain text. */
final class Wording {
  private static final String NOT_RELEASED = "not released";

  private Wording() {}

  static String verdict(Analysis analysis) {
    String which = analysis.excused().baseline() == null ? "finding" : "new or larger finding";
    return switch (analysis.verdict()) {
      case CLEAN ->
          "No "
              + which
              + (analysis.stacks().isEmpty()
                  ? "s: no block was tracked. " + nothingTracked(analysis)
                  : "s.");
      case INCONCLUSIVE -> "No " + which + "s, but " + doubt(analysis.gaps());
      case FINDINGS -> {
        Map<Kind, Long> kinds =
            analysis.findings().stream()
                .collect(Collectors.groupingBy(Finding::kind, TreeMap::new, Collectors.counting()));
        yield Units.count(analysis.findings().size(), which)
            + kinds.entrySet().stream()
                .map(kind -> Units.count(kind.getValue(), kind.getKey().label()))
                .collect(Collectors.joining(", ", ": ", "."));
      }
    };
  }

  private static String doubt(List<Gap> gaps) {
    List<String> codes = gaps.stream().map(Gap::code).toList();
    if (codes.contains(Gap.UNTRACKED_GROWTH)) {
      return "the process grew by memory that was not tracked.";
    }
    if (codes.contains(Gap.RESIDENT_GROWTH)) {
      return "the process kept growing.";
    }
    return codes.contains(Gap.POSSIBLY_LEAKED)
        ? "some blocks may be leaked."
        : "the recording has gaps that could hide one.";
  }

  private static String nothingTracked(Analysis analysis) {
    return analysis.runs().stream().anyMatch(run -> run.tracker() == Run.Tracker.AGENT)
        ? "Record while the program does its work."
        : "Record while the program does its work, with -javaagent:memwake.jar.";
  }

  /** Exact, such as {@code 7,000 bytes in 7 blocks}, unless it is an estimate. */
  static String amount(Amount amount, boolean estimated) {
    String blocks = Units.count(amount.blocks(), "block");
    String about = estimated ? "an estimated " : "";
    if (!amount.sized()) {
      return about + blocks + " of unknown size";
    }
    String rounded = size(amount.bytes());
    String exact = Units.count(amount.bytes(), "byte");
    String large = amount.bytes() < 1 << 20 ? exact : exact + " (" + rounded + ")";
    return about + (estimated ? rounded : large) + " in " + blocks;
  }

  /** What happened, without the kind or the source. */
  static String headline(Finding finding) {
    String amount = amount(finding.amount(), finding.estimated());
    Growth growth = finding.growth();
    if (growth != null) {
      String rate =
          finding.amount().sized()
              ? Units.size(growth.perSecond())
              : String.format(Locale.ROOT, "%.1f blocks", growth.perSecond());
      boolean late = growth.began().compareTo(growth.over().dividedBy(10)) > 0;
      String onset = late ? ", from " + Units.time(growth.began()) + " in" : "";
      return "rose by "
          + rate
          + " a second for "
          + Units.time(growth.over())
          + onset
          + ", to "
          + amount;
    }
    if (finding.kind() != Kind.LEAK) {
      return finding.first().example().message();
    }
    String type = finding.first().example().type();
    boolean oneType =
        type != null && finding.variants().stream().allMatch(v -> type.equals(v.example().type()));
    String what =
        oneType && !finding.amount().sized() && !finding.estimated()
            ? Units.count(finding.amount().blocks(), "instance") + " of " + type
            : amount;
    List<String> causes = finding.variants().stream().map(Wording::fate).distinct().toList();
    return what + " " + (causes.size() == 1 ? causes.get(0) : NOT_RELEASED);
  }

  static String ages(Ages ages) {
    return "The youngest block is "
        + Units.time(ages.youngest())
        + " old, the median "
        + Units.time(ages.median())
        + " and the oldest "
        + Units.time(ages.oldest())
        + ".";
  }

  private static String size(long bytes) {
    return Units.size((double) bytes);
  }

  /** What became of the blocks. Which cause a plain leak has depends on when the GC ran. */
  static String fate(Variant variant) {
    if (variant.cause() == Cause.EXIT || isDropped(variant)) {
      return NOT_RELEASED;
    }
    return variant.cause() == Cause.CHECKPOINT && variant.test() != null
        ? "left by a test"
        : variant.cause().phrase();
  }

  /** Whether the cause alone says that nothing holds the blocks. */
  static boolean isDropped(Variant variant) {
    return Set.of(Cause.LOST, Cause.COLLECTED, Cause.CLEANER).contains(variant.cause());
  }
}

package dev.memwake.internal.blackbox;

import dev.memwake.format.HeldBy;
import dev.memwake.format.Units;
import dev.memwake.internal.blackbox.SiteLevels.Site;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.process.MemoryLimit;
import dev.memwake.internal.verdict.Ruling;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The few lines for standard error, since a container's log often outlives its disk. */
final class Notices {
  private static final int MOST_LINES = 100;

  private final PrintStream err;
  private final Set<String> said = new HashSet<>();

  Notices(PrintStream err) {
    this.err = err;
  }

  /** Faults of one kind at the same places are one finding in a report, and get one line. */
  void finding(Fault fault) {
    Entry entry = fault.entry();
    Trace detected = fault.detected();
    String what =
        fault.kind().label()
            + (entry == null ? "" : " of a block from " + entry.siteStack().site())
            + (detected == null ? "" : ", at " + detected.stack().site());
    once(what, what + ": " + fault.message());
  }

  void nearLimit(MemoryLimit.Usage usage, List<Origin> origins, List<Ruling> rulings) {
    String top =
        SiteLevels.measure(origins).entrySet().stream()
            .filter(site -> site.getKey().sized())
            .max(Map.Entry.comparingByValue())
            .map(site -> topSite(site.getKey(), site.getValue(), rulings))
            .orElse("No tracked block has a known size.");
    once(
        "limit",
        "near the memory limit, with "
            + Units.size((double) usage.used())
            + " of "
            + Units.size((double) usage.limit())
            + ". "
            + top);
  }

  /** Says nothing if it has spoken on this subject. */
  void once(String subject, String text) {
    synchronized (said) {
      if ((said.size() >= MOST_LINES && !subject.equals("limit")) || !said.add(subject)) {
        return;
      }
    }
    // Names of classes and files are the user's text, which must stay one harmless line.
    err.println("memwake: " + text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " "));
  }

  /** A pool is as large as what is in it, so the program's own site is the one to name. */
  private static String topSite(Site site, double bytes, List<Ruling> rulings) {
    return rulings.stream()
        .filter(ruling -> ruling.heldBy() != null)
        .filter(
            ruling ->
                Site.of(ruling.origin()).equals(site)
                    || (site.pool()
                        && !Site.of(ruling.origin()).pool()
                        && ruling.bytes() > bytes / 4))
        .max(
            Comparator.comparing((Ruling ruling) -> !Site.of(ruling.origin()).pool())
                .thenComparingDouble(Ruling::bytes))
        .map(
            ruling ->
                describe(
                    ruling.siteStack().site(),
                    Site.of(ruling.origin()).equals(site) ? bytes : ruling.bytes(),
                    heldBy(ruling)))
        .orElse(describe(site.name(), bytes, "whose holder is not known"));
  }

  private static String describe(String site, double bytes, String holder) {
    return "The top site is " + site + ", with " + Units.size(bytes) + ", " + holder + ".";
  }

  private static String heldBy(Ruling ruling) {
    HeldBy path = ruling.heldBy();
    return path == null || path.isLost()
        ? "held by nothing"
        : "held by " + String.join(" -> ", path.steps());
  }
}

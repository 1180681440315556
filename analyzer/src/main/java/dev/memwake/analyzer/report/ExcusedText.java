package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Comparison;
import dev.memwake.analyzer.model.Comparison.FindingChange;
import dev.memwake.analyzer.model.Comparison.SiteChange;
import dev.memwake.analyzer.model.Excused;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Suppressed;
import dev.memwake.analyzer.report.Lines.Style;
import dev.memwake.format.Units;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the suppressions hid and what changed since the baseline, as text. */
final class ExcusedText {
  private ExcusedText() {}

  static void write(Lines lines, Excused excused) throws IOException {
    Comparison baseline = excused.baseline();
    if (baseline != null) {
      table(
          lines,
          "Findings against the baseline:",
          "llrrl",
          List.of("change", "kind", "before", "now", "site"),
          baseline.findings().stream().map(ExcusedText::row).toList());
      table(
          lines,
          "Live blocks that differ from the baseline:",
          "rrrrll",
          List.of("bytes", "blocks", "bytes before", "bytes now", "source", "site"),
          baseline.sites().stream().map(ExcusedText::row).toList());
    }
    if (!excused.suppressions().isEmpty()) {
      table(
          lines,
          "Suppressed:",
          "rrrll",
          List.of("findings", "blocks", "bytes", "line", "rule"),
          excused.suppressions().stream().map(ExcusedText::row).toList());
    }
  }

  /** The sentences that follow the verdict, each with a space before it. */
  static String afterVerdict(Excused excused) {
    Comparison baseline = excused.baseline();
    long known =
        baseline == null
            ? 0
            : baseline.findings().stream()
                .filter(row -> row.is() != null && !row.change().fails())
                .count();
    long lines = excused.suppressions().stream().filter(line -> line.findings() > 0).count();
    return (known == 0 ? "" : " The baseline excuses " + Units.count(known, "finding") + ".")
        + (lines == 0 ? "" : " " + Units.count(lines, "suppression") + " matched.");
  }

  /** What a finding was in the baseline, if it was there. */
  static @Nullable Finding inBaseline(Excused excused, Finding finding) {
    Comparison baseline = excused.baseline();
    List<FindingChange> rows = baseline == null ? List.of() : baseline.findings();
    return rows.stream()
        .filter(row -> finding.equals(row.is()))
        .flatMap(row -> Stream.ofNullable(row.was()))
        .findFirst()
        .orElse(null);
  }

  /** The figure by which a finding is compared: its rate if it grows, or else its amount. */
  static String extent(@Nullable Finding finding) {
    if (finding == null) {
      return "none";
    }
    if (finding.growth() == null) {
      Amount amount = finding.amount();
      // Two of these stand on one line, so a large size is not repeated in MiB.
      return (amount.sized() && !finding.estimated())
          ? Units.count(amount.bytes(), "byte") + " in " + Units.count(amount.blocks(), "block")
          : Wording.amount(amount, finding.estimated());
    }
    double rate = finding.growth().perSecond();
    return finding.amount().sized()
        ? Units.size(rate) + " a second"
        : String.format(Locale.ROOT, "%.1f blocks a second", rate);
  }

  private static List<String> row(FindingChange row) {
    Finding finding = row.finding();
    return List.of(
        row.change().label(),
        finding.kind().label(),
        extent(row.was()),
        extent(row.is()),
        finding.location());
  }

  private static List<String> row(SiteChange site) {
    String about = site.estimated() ? "~" : "";
    boolean sized = site.before().sized() && site.after().sized();
    return List.of(
        sized ? about + String.format(Locale.ROOT, "%+,d", site.moreBytes()) : "unknown",
        about + String.format(Locale.ROOT, "%+,d", site.moreBlocks()),
        bytes(site.before()),
        bytes(site.after()),
        site.source(),
        site.location());
  }

  private static List<String> row(Suppressed line) {
    return List.of(
        Units.number(line.findings()),
        Units.number(line.amount().blocks()),
        bytes(line.amount()),
        line.file() + ":" + line.line(),
        line.rule());
  }

  private static String bytes(Amount amount) {
    return amount.sized() ? Units.number(amount.bytes()) : "unknown";
  }

  private static void table(
      Lines lines, String title, String layout, List<String> heading, List<List<String>> rows)
      throws IOException {
    lines.line("");
    lines.add(Style.BOLD, title).line(rows.isEmpty() ? " none" : "");
    lines.table(layout, heading, rows);
  }
}

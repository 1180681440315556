package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.BlockList;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Peak;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.report.Lines.Style;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * The report for a terminal. The verdict comes last, where a long report leaves the reader.
 *
 * @param colour whether to use ANSI colours
 */
public record TextReport(boolean colour) implements Report {
  private static final int MOST_LIVE_SITES = 40;

  /** In a longer table, rows with under a hundredth of both the bytes and the blocks are folded. */
  private static final int LIVE_SITES_NEVER_FOLDED = 10;

  private static final int MOST_PEAK_SITES = 5;
  private static final int STEPS_IN_A_ROW = 4;

  @Override
  public void write(Analysis analysis, Writer out) throws IOException {
    var lines = new Lines(out, colour);
    for (Finding finding : analysis.findings()) {
      new FindingText(lines, finding).write();
      lines.line("");
    }
    live(lines, analysis.live());
    if (analysis.blocks() != null) {
      blocks(lines, analysis.blocks());
    }
    peak(lines, analysis.peak());
    if (analysis.resident() != null) {
      ResidentText.write(lines, analysis.resident());
    }
    ExcusedText.write(lines, analysis.excused());
    for (Gap gap : analysis.gaps()) {
      String effect = gap.couldHideFinding() ? " (could hide a finding)" : "";
      lines.add(Style.YELLOW, "gap:").line(" " + gap.code() + effect);
      lines.paragraph("  ", gap.message());
    }
    for (String note : analysis.notes()) {
      lines.paragraph("", note);
    }
    if (!analysis.gaps().isEmpty() || !analysis.notes().isEmpty()) {
      lines.line("");
    }
    lines.line(style(analysis.verdict()), verdict(analysis));
  }

  /** The report's last line. */
  public static String verdict(Analysis analysis) {
    return Wording.verdict(analysis) + ExcusedText.afterVerdict(analysis.excused());
  }

  private static Style style(Verdict verdict) {
    return switch (verdict) {
      case CLEAN -> Style.GREEN;
      case FINDINGS -> Style.RED;
      case INCONCLUSIVE -> Style.YELLOW;
    };
  }

  private static void live(Lines lines, List<LiveSite> live) throws IOException {
    boolean estimated = live.stream().anyMatch(LiveSite::estimated);
    Amount total = Amount.sum(live, LiveSite::amount);
    lines
        .add(Style.BOLD, "Live at the end:")
        .line(" " + (live.isEmpty() ? "nothing" : Wording.amount(total, estimated)));
    // The largest are kept, so that many small leaks cannot push a large pool off the table.
    Set<LiveSite> shown = Collections.newSetFromMap(new IdentityHashMap<>());
    for (LiveSite site :
        live.stream()
            .sorted(Comparator.comparing(LiveSite::amount, Amount.LARGEST_FIRST))
            .toList()) {
      if (shown.size() < (isSmall(site, total) ? LIVE_SITES_NEVER_FOLDED : MOST_LIVE_SITES)) {
        shown.add(site);
      }
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("bytes", "blocks", "state", "source", "median age", "site"));
    List<LiveSite> listed = live.stream().filter(shown::contains).toList();
    for (LiveSite site : listed) {
      rows.add(
          List.of(
              figure(site.amount().bytes(), site.estimated()),
              figure(site.amount().blocks(), site.estimated()),
              site.state().label(),
              site.source(),
              site.ages() == null ? "unknown" : Units.time(site.ages().median()),
              site.location()));
    }
    table(lines, "rrllrl", rows, live.size(), row -> remarks(listed.get(row)));
  }

  private static boolean isSmall(LiveSite site, Amount total) {
    Amount amount = site.amount();
    return site.state() != State.LEAKED
        && amount.sized()
        && amount.bytes() < total.knownBytes() / 100
        && amount.blocks() <= Math.max(1, total.blocks() / 100);
  }

  /** The root and the last steps of its holder's path on one line, and then its reason. */
  private static List<String> remarks(LiveSite site) {
    List<String> steps = site.heldBy() == null ? List.of() : site.heldBy().steps();
    if (steps.size() > STEPS_IN_A_ROW) {
      List<String> last = steps.subList(steps.size() - STEPS_IN_A_ROW + 2, steps.size());
      steps = Stream.of(steps.subList(0, 2), List.of("..."), last).flatMap(List::stream).toList();
    }
    return steps.isEmpty()
        ? List.of(site.reason())
        : List.of("held by " + String.join(" -> ", steps), site.reason());
  }

  private static void peak(Lines lines, Peak peak) throws IOException {
    if (peak.sites().isEmpty()) {
      return;
    }
    lines
        .add(Style.BOLD, "Peak, " + Units.time(peak.at()) + " in:")
        .line(" " + Wording.amount(peak.amount(), peak.estimated()));
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("bytes", "blocks", "source", "site"));
    for (Peak.Site site : peak.sites().stream().limit(MOST_PEAK_SITES).toList()) {
      rows.add(
          List.of(
              figure(site.amount().bytes(), peak.estimated()),
              figure(site.amount().blocks(), peak.estimated()),
              site.source(),
              site.location()));
    }
    table(lines, "rrll", rows, peak.sites().size(), row -> List.of());
  }

  private static void blocks(Lines lines, BlockList list) throws IOException {
    lines
        .add(Style.BOLD, "Live blocks, oldest first:")
        .line(
            " "
                + Units.number(list.blocks().size())
                + (list.complete() ? "" : " (partial: the recording lacks some block events)"));
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("address", "bytes", "age", "state", "source", "site"));
    for (BlockList.Block block : list.blocks()) {
      rows.add(
          List.of(
              block.address() == 0 ? "none" : Units.address(block.address()),
              figure(block.size(), false),
              Units.time(block.age()),
              block.state().label(),
              block.source(),
              block.stack().locate(block.site())
                  + (block.test() == null ? "" : " in " + block.test())));
    }
    table(lines, "lrrlll", rows, list.blocks().size(), row -> List.of());
  }

  private static void table(
      Lines lines,
      String layout,
      List<List<String>> rows,
      int all,
      IntFunction<List<String>> remarks)
      throws IOException {
    if (all > 0) {
      lines.table(layout, rows, remarks);
    }
    int left = all - (rows.size() - 1);
    if (left > 0) {
      String more = Units.count(left, "smaller site");
      lines.line(Style.FAINT, "  and " + more + " (--format json has them all)");
    }
    lines.line("");
  }

  private static String figure(long value, boolean estimated) {
    return value == Amount.UNKNOWN ? "unknown" : (estimated ? "~" : "") + Units.number(value);
  }
}

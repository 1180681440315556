package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.BlockList;
import dev.memwake.analyzer.model.Excused;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Peak;
import dev.memwake.analyzer.report.Lines.Style;
import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Where the memory is, as text. */
final class Tables {
  private static final int MOST_PEAK_SITES = 10;
  private static final int ROOM_FOR_A_PATH = Lines.WIDTH - "    held by ".length();

  private Tables() {}

  static void all(Lines lines, Analysis analysis) throws IOException {
    List<LiveSite> live = analysis.live();
    lines.add(Style.BOLD, "Live at the end: ").line(total(live));
    lines.table(
        "rrllrl",
        List.of("bytes", "blocks", "state", "source", "median age", "site"),
        live.stream().map(Tables::row).toList(),
        row -> remarks(live.get(row)));
    peak(lines, analysis.peak());
    if (analysis.resident() != null) {
      ResidentText.table(lines, analysis.resident());
    }
    ExcusedText.write(lines, analysis.excused());
  }

  /** The largest live rows that are in no finding, after any that may be leaked. */
  static void largestHolders(Lines lines, Analysis analysis, int most) throws IOException {
    List<LiveSite> live = analysis.live();
    List<LiveSite> others = live.stream().filter(row -> !isIn(analysis.findings(), row)).toList();
    List<LiveSite> largest =
        others.stream()
            .sorted(
                Comparator.comparing((LiveSite row) -> row.state() != State.POSSIBLY_LEAKED)
                    .thenComparing(LiveSite::amount, Amount.LARGEST_FIRST))
            .limit(most)
            .toList();
    String which =
        others.size() < live.size() ? ". Outside the findings, above all:" : ", above all:";
    lines.add(Style.BOLD, "Live at the end: ").line(total(live) + (others.isEmpty() ? "." : which));
    lines.table(
        "rll",
        List.of(),
        largest.stream()
            .map(row -> List.of(size(row), state(row, analysis.excused()), row.location()))
            .toList(),
        row -> holder(largest.get(row)));
  }

  private static String state(LiveSite outsideFindings, Excused excused) {
    boolean takenOut = outsideFindings.state() == State.LEAKED && !excused.equals(Excused.NOTHING);
    return outsideFindings.state().label() + (takenOut ? " (excused)" : "");
  }

  private static boolean isIn(List<Finding> findings, LiveSite row) {
    return findings.stream()
        .filter(finding -> finding.growth() != null || row.state() == State.LEAKED)
        .anyMatch(it -> it.site().equals(row.site()) && it.source().equals(row.source()));
  }

  private static String total(List<LiveSite> live) {
    boolean estimated = live.stream().anyMatch(LiveSite::estimated);
    return live.isEmpty()
        ? "nothing"
        : Wording.amount(Amount.sum(live, LiveSite::amount), estimated);
  }

  private static String size(LiveSite row) {
    Amount amount = row.amount();
    return (row.estimated() ? "~" : "")
        + (amount.sized()
            ? Units.size((double) amount.bytes())
            : Units.count(amount.blocks(), "block"));
  }

  /** One line. Each step is shortened by itself, so that none is cut out. */
  private static List<String> holder(LiveSite row) {
    HeldBy path = row.heldBy();
    if (path == null || path.isLost()) {
      return List.of(row.reason());
    }
    List<String> steps = new OwnCode(row.site()).path(path, 2);
    String last = steps.get(steps.size() - 1);
    int forField = Math.max(ROOM_FOR_A_PATH * 2 / 3, ROOM_FOR_A_PATH - last.length() - 1);
    String field = steps.size() == 1 ? "" : Lines.shorten(steps.get(0), forField) + " ";
    return List.of("held by " + field + Lines.shorten(last, ROOM_FOR_A_PATH - field.length()));
  }

  private static List<String> row(LiveSite site) {
    return List.of(
        figure(site.amount().bytes(), site.estimated()),
        figure(site.amount().blocks(), site.estimated()),
        site.state().label(),
        site.source(),
        site.ages() == null ? "unknown" : Units.time(site.ages().median()),
        site.location());
  }

  private static List<String> remarks(LiveSite site) {
    HeldBy path = site.heldBy();
    return path == null || path.isLost()
        ? List.of(site.reason())
        : List.of("held by " + String.join(" -> ", path.steps()), site.reason());
  }

  private static void peak(Lines lines, Peak peak) throws IOException {
    if (peak.sites().isEmpty()) {
      return;
    }
    lines.line("");
    lines
        .add(Style.BOLD, "Peak, " + Units.time(peak.at()) + " in: ")
        .line(Wording.amount(peak.amount(), peak.estimated()));
    List<List<String>> rows = new ArrayList<>();
    for (Peak.Site site : peak.sites().stream().limit(MOST_PEAK_SITES).toList()) {
      rows.add(
          List.of(
              figure(site.amount().bytes(), peak.estimated()),
              figure(site.amount().blocks(), peak.estimated()),
              site.source(),
              site.location()));
    }
    lines.table("rrll", List.of("bytes", "blocks", "source", "site"), rows);
    if (peak.sites().size() > rows.size()) {
      String more = Units.count(peak.sites().size() - rows.size(), "smaller site");
      lines.line(Style.FAINT, "  and " + more + " (--format json has them all)");
    }
  }

  static void blocks(Lines lines, BlockList list) throws IOException {
    lines.line("");
    lines
        .add(Style.BOLD, "Live blocks, oldest first: ")
        .line(
            Units.number(list.blocks().size())
                + (list.complete() ? "" : " (partial: the recording lacks some block events)"));
    List<List<String>> rows = new ArrayList<>();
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
    lines.table("lrrlll", List.of("address", "bytes", "age", "state", "source", "site"), rows);
  }

  private static String figure(long value, boolean estimated) {
    return value == Amount.UNKNOWN ? "unknown" : (estimated ? "~" : "") + Units.number(value);
  }
}

package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.report.Lines.Section;
import dev.memwake.analyzer.report.Lines.Style;
import dev.memwake.format.Kind;
import dev.memwake.format.Units;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/**
 * The report for a terminal or a ticket: the verdict, the findings, what was not checked, and where
 * the memory is. Stacks and holders give way to keep it short. Gaps and notes never do.
 *
 * @param colour whether to use ANSI colours
 * @param verbose whether to have the tables, and whole stacks and names
 */
public record TextReport(boolean colour, boolean verbose) implements Report {
  private static final int LINES_FOR_THREE_FINDINGS = 60;
  private static final int LINES_FOR_NO_FINDING = 15;
  private static final int MOST_LINES_FOR_A_FINDING = 24;
  private static final int MOST_FINDINGS_IN_FULL = 10;
  private static final int MOST_HOLDERS = 3;

  @Override
  public void write(Analysis analysis, Writer out) throws IOException {
    var lines = new Lines(out, colour, !verbose);
    summary(lines, analysis);
    if (verbose) {
      for (Finding finding : analysis.findings()) {
        new FindingText(analysis, finding, FindingText.Detail.ALL).write(lines);
      }
      caveats(lines, analysis);
      Tables.all(lines, analysis);
    } else {
      brief(lines, analysis);
    }
    if (analysis.blocks() != null) {
      Tables.blocks(new Lines(out, colour, false), analysis.blocks());
    }
  }

  /** The report's first line. */
  public static String verdict(Analysis analysis) {
    return Wording.verdict(analysis) + ExcusedText.afterVerdict(analysis.excused());
  }

  private static void summary(Lines lines, Analysis analysis) throws IOException {
    Style clear = analysis.verdict() == Verdict.CLEAN ? Style.GREEN : Style.YELLOW;
    lines.prose(analysis.findings().isEmpty() ? clear : Style.RED, verdict(analysis));
    lines.table("lll", List.of(), analysis.findings().stream().map(TextReport::row).toList());
    lines.line("");
  }

  private static List<String> row(Finding finding) {
    String extent =
        finding.kind().isMisuse()
            ? Units.count(finding.occurrences(), "time")
            : ExcusedText.extent(finding);
    // A crash's own location is in the JVM or in C, and the reader looks for a line of theirs.
    String location =
        finding.first().detected().stack().frames().stream()
            .filter(frame -> finding.kind() == Kind.CRASH && !OwnCode.isInC(frame))
            .filter(OwnCode::mayBeOwn)
            .findFirst()
            .orElse(finding.location());
    return List.of(finding.kind().label(), extent, location);
  }

  private static void brief(Lines lines, Analysis analysis) throws IOException {
    List<Finding> findings = analysis.findings();
    int sharing = Math.min(3, findings.size());
    int limit = findings.isEmpty() ? LINES_FOR_NO_FINDING : LINES_FOR_THREE_FINDINGS;
    int room = limit - lines.count() + findings.size() - sharing - ending(analysis, 1).height();
    for (Finding finding : findings.stream().limit(MOST_FINDINGS_IN_FULL).toList()) {
      int share = Math.min(MOST_LINES_FOR_A_FINDING, room / sharing);
      List<FindingText> forms =
          FindingText.Detail.BRIEF.stream()
              .map(d -> new FindingText(analysis, finding, d))
              .toList();
      firstToFit(forms, share).write(lines);
    }
    if (findings.size() > MOST_FINDINGS_IN_FULL) {
      String more = Units.count(findings.size() - MOST_FINDINGS_IN_FULL, "more finding");
      lines.line(Style.FAINT, "--verbose has the stacks of " + more + ".");
      lines.line("");
    }
    List<Section> endings =
        List.of(ending(analysis, MOST_HOLDERS), ending(analysis, 2), ending(analysis, 1));
    firstToFit(endings, findings.size() > sharing ? limit : limit - lines.count()).write(lines);
  }

  /** Or else the last. */
  private static Section firstToFit(List<? extends Section> forms, int room) throws IOException {
    for (Section form : forms) {
      if (form.height() <= room) {
        return form;
      }
    }
    return forms.get(forms.size() - 1);
  }

  private static Section ending(Analysis analysis, int holders) {
    return lines -> {
      caveats(lines, analysis);
      if (analysis.resident() != null) {
        ResidentText.summary(lines, analysis.resident());
      }
      Tables.largestHolders(lines, analysis, holders);
      lines.line(Style.FAINT, "--verbose has whole stacks, every live site and the other tables.");
    };
  }

  private static void caveats(Lines lines, Analysis analysis) throws IOException {
    for (Gap gap : analysis.gaps()) {
      String effect = gap.couldHideFinding() ? " (could hide a finding). " : ". ";
      lines.add(Style.YELLOW, "gap: ").prose(gap.code() + effect + gap.message());
    }
    for (String note : analysis.notes()) {
      lines.prose(note);
    }
    if (!analysis.gaps().isEmpty() || !analysis.notes().isEmpty()) {
      lines.line("");
    }
  }
}

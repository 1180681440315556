package dev.memwake.analyzer.policy;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Comparison;
import dev.memwake.analyzer.model.Comparison.Change;
import dev.memwake.analyzer.model.Comparison.FindingChange;
import dev.memwake.analyzer.model.Comparison.SiteChange;
import dev.memwake.analyzer.model.Excused;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.format.Frames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An earlier analysis, whose findings fail a build only if they have grown. */
public record Baseline(Analysis before) {
  /** Rates and sampled totals differ between runs of one program, so they must differ by this. */
  private static final double NOISE_FACTOR = 1.5;

  private static final Comparator<SiteChange> LARGEST_DIFFERENCE_FIRST =
      Comparator.<SiteChange>comparingLong(site -> -Math.abs(site.moreBytes()))
          .thenComparingLong(site -> -Math.abs(site.moreBlocks()));

  /** The analysis with only its new and larger findings, and the whole comparison beside them. */
  public Analysis applyTo(Analysis after) {
    List<FindingChange> changes = findings(after);
    List<Finding> failing =
        changes.stream().filter(row -> row.change().fails()).map(FindingChange::finding).toList();
    var comparison =
        new Comparison(
            changes.stream().sorted(Comparator.comparing(FindingChange::change)).toList(),
            sites(after));
    List<String> notes =
        before.gaps().stream()
            .filter(Gap::couldHideFinding)
            .map(gap -> "The baseline may lack a finding that looks new here. " + gap.message())
            .toList();
    return after.excusing(failing, new Excused(after.excused().suppressions(), comparison), notes);
  }

  private List<FindingChange> findings(Analysis after) {
    Map<List<String>, Finding> earlier = new LinkedHashMap<>();
    before.findings().forEach(finding -> earlier.put(identity(finding), finding));
    List<FindingChange> changes = new ArrayList<>();
    for (Finding finding : after.findings()) {
      Finding was = earlier.remove(identity(finding));
      changes.add(new FindingChange(was == null ? Change.NEW : change(was, finding), finding, was));
    }
    earlier.values().forEach(gone -> changes.add(new FindingChange(Change.GONE, gone, null)));
    return changes;
  }

  private static List<String> identity(Finding finding) {
    return List.of(finding.fingerprint(), Frames.stable(finding.site()));
  }

  private static Change change(Finding was, Finding is) {
    if (exceeds(is, was)) {
      return Change.LARGER;
    }
    return exceeds(was, is) ? Change.SMALLER : Change.SAME;
  }

  private static boolean exceeds(Finding one, Finding other) {
    // A growing site's total says only how long the recording was.
    if (one.growth() != null && other.growth() != null) {
      return one.growth().perSecond() > NOISE_FACTOR * other.growth().perSecond();
    }
    Amount mine = one.amount();
    Amount theirs = other.amount();
    if (one.estimated() || other.estimated()) {
      // Sampling is by bytes, so one small block among the samples swings the count of blocks.
      return (mine.sized() && theirs.sized())
          ? (double) mine.bytes() > NOISE_FACTOR * (double) theirs.bytes()
          : (double) mine.blocks() > NOISE_FACTOR * (double) theirs.blocks();
    }
    return mine.blocks() > theirs.blocks() || mine.knownBytes() > theirs.knownBytes();
  }

  private List<SiteChange> sites(Analysis after) {
    Map<List<String>, SiteChange> sites = new LinkedHashMap<>();
    // This recording goes first, so that a location has today's line.
    after.live().forEach(site -> add(sites, site, Amount.NONE, site.amount()));
    before.live().forEach(site -> add(sites, site, site.amount(), Amount.NONE));
    return sites.values().stream()
        .filter(site -> site.moreBytes() != 0 || site.moreBlocks() != 0)
        .sorted(LARGEST_DIFFERENCE_FIRST)
        .toList();
  }

  private static void add(
      Map<List<String>, SiteChange> sites, LiveSite site, Amount was, Amount is) {
    sites.merge(
        List.of(Frames.stable(site.site()), site.source()),
        new SiteChange(site.site(), site.location(), site.source(), site.estimated(), was, is),
        (a, b) ->
            new SiteChange(
                a.site(),
                a.location(),
                a.source(),
                a.estimated() || b.estimated(),
                a.before().plus(b.before()),
                a.after().plus(b.after())));
  }
}

package dev.memwake.analyzer.model;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a report may say of some recordings.
 *
 * @param runs never empty
 * @param notes what was not judged although no data is missing, one sentence or two each
 * @param live by state, then largest first
 * @param stacks every stack that allocated
 * @param blocks only if they were asked for
 */
public record Analysis(
    Instant start,
    Duration duration,
    List<Run> runs,
    List<Gap> gaps,
    List<String> notes,
    List<Finding> findings,
    List<LiveSite> live,
    List<StackUsage> stacks,
    Peak peak,
    Timeline timeline,
    @Nullable Resident resident,
    @Nullable BlockList blocks) {

  public boolean complete() {
    return gaps.isEmpty();
  }

  public Verdict verdict() {
    if (!findings.isEmpty()) {
      return Verdict.FINDINGS;
    }
    return gaps.stream().anyMatch(Gap::couldHideFinding) ? Verdict.INCONCLUSIVE : Verdict.CLEAN;
  }

  public Analysis withFindings(List<Finding> others) {
    return new Analysis(
        start, duration, runs, gaps, notes, others, live, stacks, peak, timeline, resident, blocks);
  }
}

package dev.memwake.analyzer.model;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a report may say of some recordings.
 *
 * @param runs never empty
 * @param notes what was not judged although no data is missing, one sentence or two each
 * @param live by state, then largest first
 * @param stacks every stack that allocated
 * @param blocks only if they were asked for
 * @param excused what was taken out of {@code findings}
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
    @Nullable BlockList blocks,
    Excused excused) {

  public boolean complete() {
    return gaps.isEmpty();
  }

  public Verdict verdict() {
    if (!findings.isEmpty()) {
      return Verdict.FINDINGS;
    }
    return gaps.stream().anyMatch(Gap::couldHideFinding) ? Verdict.INCONCLUSIVE : Verdict.CLEAN;
  }

  /** This analysis with only the findings that are left, and with what became of the others. */
  public Analysis excusing(List<Finding> left, Excused others, List<String> moreNotes) {
    List<String> allNotes = Stream.concat(notes.stream(), moreNotes.stream()).toList();
    return new Analysis(
        start, duration, runs, gaps, allNotes, left, live, stacks, peak, timeline, resident, blocks,
        others);
  }
}

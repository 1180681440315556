package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Comparison;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Suppressed;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.format.Kind;
import dev.memwake.format.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The data in the HTML report, as its scripts know it from {@code page.d.ts}. A frame is an index
 * into {@code frames}, a duration is in seconds, and an unknown size is null.
 */
record Page(
    Verdict verdict,
    String headline,
    String excuses,
    Instant start,
    Duration duration,
    List<Run> runs,
    List<Gap> gaps,
    List<String> notes,
    List<Finding> findings,
    List<Suppressed> suppressions,
    @Nullable Baseline baseline,
    Peak peak,
    List<String> residentNotes,
    Duration step,
    List<Series> sources,
    List<Long> resident,
    List<Usage> stacks,
    List<Live> live,
    @Nullable Blocks blocks,
    List<Frame> frames) {
  record Frame(String text, boolean own) {}

  record Finding(
      Kind kind,
      String source,
      String fingerprint,
      String headline,
      String site,
      String location,
      Amount amount,
      boolean estimated,
      long occurrences,
      List<String> advice,
      List<Variant> variants) {}

  record Variant(String amount, @Nullable String test, List<Step> steps, Example example) {}

  record Step(String verb, @Nullable String thread, @Nullable String via, List<Integer> frames) {}

  record Baseline(List<Change> findings, List<Comparison.SiteChange> sites) {}

  record Change(Comparison.Change change, Kind kind, String location, String before, String now) {}

  record Peak(Amount amount, Duration at, boolean estimated) {}

  record Series(String source, List<Long> bytes) {}

  record Usage(
      String site,
      int location,
      String source,
      List<Integer> frames,
      boolean estimated,
      Amount leaked,
      Amount live,
      Amount peak,
      Amount allocated) {}

  record Live(String site, String source, State state, @Nullable Duration medianAge) {}

  record Blocks(boolean complete, List<Block> rows) {}

  record Block(String address, long size, Duration age, State state, String source, int location) {}
}

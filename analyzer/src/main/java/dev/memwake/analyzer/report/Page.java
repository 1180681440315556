package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.StackUsage;
import dev.memwake.analyzer.report.Json.Frame;
import dev.memwake.analyzer.report.Json.Inline;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The data in the HTML report, as its scripts know it from {@code page.d.ts}: the report for
 * scripts, and what only the page draws.
 *
 * @param frames fills up as the members before it are written, so it must come last
 */
record Page(
    @Inline Document document,
    String headline,
    String excuses,
    Instant start,
    Duration seconds,
    Map<Resident.Part, String> partTitles,
    List<String> residentNotes,
    List<Usage> stacks,
    List<FrameText> frames) {
  record FrameText(String text, boolean own, boolean inC) {}

  /**
   * What one stack allocated.
   *
   * @param through the library and C frames above the site
   * @param leaked what fails the build
   * @param excused what leaked too, but is suppressed or in the baseline
   */
  record Usage(
      String site,
      Frame location,
      String source,
      List<Frame> through,
      List<Frame> frames,
      boolean estimated,
      Amount leaked,
      Amount excused,
      Amount live,
      Amount peak,
      Amount allocated) {
    static Usage of(StackUsage it, FailingLeaks failing) {
      List<String> frames = it.stack().frames();
      Amount leaked = failing.takeShareOf(it);
      return new Usage(
          it.site(),
          new Frame(it.stack().locate(it.site())),
          it.source(),
          Json.frames(it.stack().above()),
          Json.frames(frames.isEmpty() ? List.of(it.site()) : frames),
          it.estimated(),
          leaked,
          it.leaked().minus(leaked),
          it.live(),
          it.atPeak(),
          it.allocated());
    }
  }

  static void write(Analysis analysis, Writer out) throws IOException {
    Map<Resident.Part, String> titles = new EnumMap<>(Resident.Part.class);
    Stream.of(Resident.Part.values()).forEach(part -> titles.put(part, part.title()));
    var failing = new FailingLeaks(analysis.findings());
    List<Usage> stacks = new ArrayList<>();
    analysis.stacks().forEach(stack -> stacks.add(Usage.of(stack, failing)));
    var page =
        new Page(
            Document.of(analysis),
            Wording.verdict(analysis),
            ExcusedText.afterVerdict(analysis.excused()).strip(),
            analysis.start(),
            analysis.duration(),
            titles,
            analysis.resident() == null ? List.of() : ResidentText.notes(analysis.resident()),
            stacks,
            new ArrayList<>());
    Map<String, Integer> indexes = new HashMap<>();
    Function<String, Integer> add = page::addFrame;
    Json.writeForPage(page, frame -> indexes.computeIfAbsent(frame, add), out);
  }

  private int addFrame(String text) {
    boolean inC = OwnCode.isInC(text);
    frames.add(new FrameText(text, !inC && KnownCode.mayBeSite(text), inC));
    return frames.size() - 1;
  }
}

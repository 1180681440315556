package dev.memwake.analyzer.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonNull;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.BlockList;
import dev.memwake.analyzer.model.Comparison;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.StackUsage;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Units;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Shapes an analysis for the page's scripts, with every frame written once. */
final class PageData {
  private static final Pattern NATIVE_FRAME = Pattern.compile("\\.(so[.\\d]*|dylib)\\)$");

  private static final JsonSerializer<Long> UNKNOWN_AS_NULL =
      (value, type, to) -> value == Amount.UNKNOWN ? JsonNull.INSTANCE : new JsonPrimitive(value);

  /** Gson escapes angle brackets, so no text can end the element that holds it. */
  private static final Gson GSON =
      new GsonBuilder()
          .serializeNulls()
          .registerTypeAdapter(String.class, text(Printable::of))
          .registerTypeAdapter(Instant.class, PageData.<Instant>text(Instant::toString))
          .registerTypeHierarchyAdapter(Enum.class, text(PageData::label))
          .registerTypeAdapter(
              Duration.class,
              (JsonSerializer<Duration>)
                  (time, type, to) -> new JsonPrimitive(time.toNanos() / 1e9))
          .registerTypeAdapter(long.class, UNKNOWN_AS_NULL)
          .registerTypeAdapter(Long.class, UNKNOWN_AS_NULL)
          .create();

  private final Map<String, Integer> frames = new LinkedHashMap<>();

  private PageData() {}

  static String json(Analysis analysis) {
    return GSON.toJson(new PageData().page(analysis));
  }

  private Page page(Analysis analysis) {
    List<Page.Finding> findings = analysis.findings().stream().map(this::finding).toList();
    List<Page.Usage> stacks = analysis.stacks().stream().map(this::usage).toList();
    Comparison baseline = analysis.excused().baseline();
    BlockList blocks = analysis.blocks();
    return new Page(
        analysis.verdict(),
        Wording.verdict(analysis),
        ExcusedText.afterVerdict(analysis.excused()).strip(),
        analysis.start(),
        analysis.duration(),
        analysis.runs(),
        analysis.gaps(),
        analysis.notes(),
        findings,
        analysis.excused().suppressions(),
        baseline == null ? null : baseline(baseline),
        new Page.Peak(analysis.peak().amount(), analysis.peak().at(), analysis.peak().estimated()),
        analysis.resident() == null ? List.of() : Wording.resident(analysis, analysis.resident()),
        analysis.timeline().step(),
        analysis.timeline().bytesBySource().entrySet().stream()
            .map(source -> new Page.Series(source.getKey(), source.getValue()))
            .toList(),
        analysis.timeline().resident(),
        stacks,
        analysis.live().stream().map(PageData::live).toList(),
        blocks == null ? null : blocks(blocks),
        frames.keySet().stream().map(PageData::frame).toList());
  }

  private static Page.Frame frame(String text) {
    return new Page.Frame(text, KnownCode.mayBeSite(text) && !NATIVE_FRAME.matcher(text).find());
  }

  private Page.Finding finding(Finding finding) {
    List<String> advice = new ArrayList<>(Wording.advice(finding));
    Growth growth = finding.growth();
    if (growth != null && growth.ages() != null) {
      advice.add(0, Wording.ages(growth.ages()));
    }
    return new Page.Finding(
        finding.kind(),
        finding.source(),
        finding.fingerprint(),
        Wording.headline(finding),
        finding.site(),
        ExcusedText.location(finding),
        finding.amount(),
        finding.estimated(),
        finding.occurrences(),
        advice,
        finding.variants().stream().map(variant -> variant(finding, variant)).toList());
  }

  private Page.Variant variant(Finding finding, Variant variant) {
    List<Page.Step> steps = new ArrayList<>();
    if (variant.detected().known()) {
      steps.add(step(variant.cause().verb(), variant.detected(), finding.site()));
    }
    // Damage that the free itself found has the same stack twice.
    if (variant.freed().known()
        && (variant.caughtInTheAct() || !variant.freed().equals(variant.detected()))) {
      steps.add(step(Wording.freedVerb(finding), variant.freed(), finding.site()));
    }
    if (variant.allocated().known() || variant.cause() != Cause.UNKNOWN) {
      steps.add(step("allocated", variant.allocated(), finding.site()));
    }
    return new Page.Variant(
        Wording.amount(variant.amount(), finding.estimated()),
        variant.test(),
        steps,
        variant.example());
  }

  private Page.Step step(String verb, Trace trace, String site) {
    return new Page.Step(
        verb, trace.thread(), trace.stack().via(), indexes(trace.stack().frames(), site));
  }

  private Page.Usage usage(StackUsage usage) {
    return new Page.Usage(
        usage.site(),
        index(usage.stack().locate(usage.site())),
        usage.source(),
        indexes(usage.stack().frames(), usage.site()),
        usage.estimated(),
        usage.leaked(),
        usage.live(),
        usage.atPeak(),
        usage.allocated());
  }

  private static Page.Live live(LiveSite site) {
    return new Page.Live(
        site.site(),
        site.source(),
        site.state(),
        site.ages() == null ? null : site.ages().median());
  }

  private static Page.Baseline baseline(Comparison comparison) {
    return new Page.Baseline(
        comparison.findings().stream()
            .map(
                row ->
                    new Page.Change(
                        row.change(),
                        row.finding().kind(),
                        ExcusedText.location(row.finding()),
                        ExcusedText.extent(row.was()),
                        ExcusedText.extent(row.is())))
            .toList(),
        comparison.sites());
  }

  private Page.Blocks blocks(BlockList list) {
    return new Page.Blocks(
        list.complete(),
        list.blocks().stream()
            .map(
                block ->
                    new Page.Block(
                        block.address() == 0 ? "" : Units.address(block.address()),
                        block.size(),
                        block.age(),
                        block.state(),
                        block.source(),
                        index(block.stack().locate(block.site()))))
            .toList());
  }

  private List<Integer> indexes(List<String> stack, String site) {
    return (stack.isEmpty() ? List.of(site) : stack).stream().map(this::index).toList();
  }

  private int index(String frame) {
    return frames.computeIfAbsent(frame, unused -> frames.size());
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static <T> JsonSerializer<T> text(Function<T, String> text) {
    return (value, type, context) -> new JsonPrimitive(text.apply(value));
  }
}

package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.BlockList;
import dev.memwake.analyzer.model.Comparison;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Peak;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Suppressed;
import dev.memwake.analyzer.model.Timeline;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.report.Json.Frame;
import dev.memwake.analyzer.report.Json.Inline;
import dev.memwake.analyzer.report.Json.PageOnly;
import dev.memwake.analyzer.report.Json.Series;
import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An analysis as docs/json.md describes it, and as the page reads it. Where one of the model's
 * records is named here, the names of its components are part of that schema.
 */
record Document(
    int schema,
    Verdict verdict,
    boolean complete,
    List<Gap> gaps,
    List<String> notes,
    List<FindingRow> findings,
    List<Suppressed> suppressions,
    @Nullable Baseline baseline,
    List<LiveRow> live,
    Peak peak,
    @Nullable Resident resident,
    Curves timeline,
    List<RunRow> runs,
    @Inline @Nullable Blocks blocks) {
  private static final int SCHEMA = 1;

  static Document of(Analysis analysis) {
    Comparison baseline = analysis.excused().baseline();
    return new Document(
        SCHEMA,
        analysis.verdict(),
        analysis.complete(),
        analysis.gaps(),
        analysis.notes(),
        each(analysis.findings(), it -> FindingRow.of(it, analysis)),
        analysis.excused().suppressions(),
        ifAny(baseline, it -> new Baseline(each(it.findings(), Change::of), it.sites())),
        each(analysis.live(), LiveRow::of),
        analysis.peak(),
        analysis.resident(),
        Curves.of(analysis.timeline()),
        each(analysis.runs(), RunRow::of),
        ifAny(analysis.blocks(), it -> new Blocks(it.complete(), each(it.blocks(), Block::of))));
  }

  record FindingRow(
      Kind kind,
      String source,
      String fingerprint,
      String message,
      Amount amount,
      long occurrences,
      boolean estimated,
      String site,
      @Nullable String detectedSite,
      String location,
      List<Line> lines,
      @Inline Details first,
      @Nullable Rise growth,
      List<String> advice,
      List<VariantRow> variants) {
    static FindingRow of(Finding it, Analysis analysis) {
      return new FindingRow(
          it.kind(),
          it.source(),
          it.fingerprint(),
          Wording.headline(it),
          it.amount(),
          it.occurrences(),
          it.estimated(),
          it.site(),
          it.detectedSite(),
          it.location(),
          each(it.lines().entrySet(), line -> new Line(line.getKey(), line.getValue())),
          Details.of(it.first()),
          ifAny(
              it.growth(),
              growth -> new Rise(rate(it), growth.began(), growth.over(), growth.ages())),
          Advice.of(it, analysis, true),
          each(it.variants(), variant -> VariantRow.of(it, variant)));
    }
  }

  record Line(String location, Amount amount) {}

  record Rise(
      @Inline Map<String, Double> rate, Duration began, Duration seconds, @Nullable Ages ages) {}

  record VariantRow(
      Amount amount,
      long occurrences,
      @Inline Details details,
      @PageOnly List<LabelledTrace> steps) {
    static VariantRow of(Finding finding, Variant it) {
      return new VariantRow(
          it.amount(), it.occurrences(), Details.of(it), LabelledTrace.of(finding, it));
    }
  }

  record Details(
      Cause cause,
      @Nullable String test,
      @Nullable String type,
      @Nullable String method,
      @Nullable String instance,
      @Nullable String address,
      long size,
      long offset,
      long length,
      Example.@Nullable Memory memory,
      Trace allocated,
      Trace handled,
      @Nullable HeldBy heldBy,
      Trace freed,
      Trace detected,
      List<String> history) {
    static Details of(Variant it) {
      Example example = it.example();
      return new Details(
          it.cause(),
          it.test(),
          example.type(),
          example.method(),
          example.instance(),
          hex(example.address()),
          example.size(),
          example.offset(),
          example.length(),
          example.memory(),
          it.allocated(),
          it.handled(),
          it.heldBy(),
          it.freed(),
          it.detected(),
          example.history());
    }
  }

  record Baseline(List<Change> findings, List<Comparison.SiteChange> sites) {}

  record Change(
      Comparison.Change change,
      Kind kind,
      String source,
      String fingerprint,
      String site,
      String location,
      @Nullable Extent before,
      @Nullable Extent after) {
    static Change of(Comparison.FindingChange row) {
      Finding it = row.finding();
      return new Change(
          row.change(),
          it.kind(),
          it.source(),
          it.fingerprint(),
          it.site(),
          it.location(),
          ifAny(row.was(), Extent::of),
          ifAny(row.is(), Extent::of));
    }
  }

  record Extent(Amount amount, @Inline Map<String, Double> perSecond, @PageOnly String text) {
    static Extent of(Finding it) {
      return new Extent(it.amount(), rate(it), ExcusedText.extent(it));
    }
  }

  record LiveRow(
      String site,
      String source,
      State state,
      String reason,
      Amount amount,
      boolean estimated,
      Frame location,
      @Nullable HeldBy heldBy,
      @Nullable Ages ages,
      List<LiveSite.Share> stacks) {
    static LiveRow of(LiveSite it) {
      return new LiveRow(
          it.site(),
          it.source(),
          it.state(),
          it.reason(),
          it.amount(),
          it.estimated(),
          new Frame(it.location()),
          it.heldBy(),
          it.ages(),
          it.shares());
    }
  }

  record Curves(
      long stepNanos,
      Map<String, Series> bytesBySource,
      Map<String, Series> unsizedBlocksBySource,
      Series residentBytes,
      Map<Resident.Part, Series> residentBytesByPart) {
    static Curves of(Timeline it) {
      List<Resident.Sample> samples = it.resident();
      Map<Resident.Part, Series> parts = new EnumMap<>(Resident.Part.class);
      for (Resident.Part part : Resident.Part.values()) {
        if (samples.stream().anyMatch(sample -> sample.has(part))) {
          parts.put(part, new Series(each(samples, sample -> sample.of(part))));
        }
      }
      return new Curves(
          it.step().toNanos(),
          series(it.bytesBySource()),
          series(it.unsizedBlocksBySource()),
          new Series(each(samples, Resident.Sample::residentBytes)),
          parts);
    }

    private static Map<String, Series> series(Map<String, List<Long>> bySource) {
      Map<String, Series> series = new LinkedHashMap<>();
      bySource.forEach((source, values) -> series.put(source, new Series(values)));
      return series;
    }
  }

  record RunRow(
      String id,
      Run.Tracker tracker,
      long pid,
      Instant start,
      Duration seconds,
      Run.Ending ending,
      Run.@Nullable Limit limit,
      Amount allocated) {
    static RunRow of(Run it) {
      long pid = it.pid() > 0 ? it.pid() : Amount.UNKNOWN;
      return new RunRow(
          it.id(),
          it.tracker(),
          pid,
          it.start(),
          it.duration(),
          it.ending(),
          it.limit(),
          it.allocated());
    }
  }

  record Blocks(boolean blocksComplete, List<Block> blocks) {}

  record Block(
      String run,
      long id,
      @Nullable String address,
      long size,
      double weight,
      Duration age,
      Frame site,
      String source,
      State state,
      @Nullable String test,
      Frame location) {
    static Block of(BlockList.Block it) {
      return new Block(
          it.run(),
          it.id(),
          hex(it.address()),
          it.size(),
          it.weight(),
          it.age(),
          new Frame(it.site()),
          it.source(),
          it.state(),
          it.test(),
          new Frame(it.stack().locate(it.site())));
    }
  }

  /** The rate of a growth, under a name that gives its unit. Empty for other findings. */
  private static Map<String, Double> rate(Finding finding) {
    String name = finding.amount().sized() ? "bytesPerSecond" : "blocksPerSecond";
    return finding.growth() == null ? Map.of() : Map.of(name, finding.growth().perSecond());
  }

  private static @Nullable String hex(long address) {
    return address == 0 ? null : Units.address(address);
  }

  private static <T, R> List<R> each(Collection<T> values, Function<T, R> shape) {
    return values.stream().map(shape).toList();
  }

  private static <T, R> @Nullable R ifAny(@Nullable T value, Function<T, R> shape) {
    return value == null ? null : shape.apply(value);
  }
}

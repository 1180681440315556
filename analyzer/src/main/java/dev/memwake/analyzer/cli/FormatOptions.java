package dev.memwake.analyzer.cli;

import dev.memwake.analyzer.model.Measure;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.report.CollapsedReport;
import dev.memwake.analyzer.report.HtmlReport;
import dev.memwake.analyzer.report.JsonReport;
import dev.memwake.analyzer.report.Report;
import dev.memwake.analyzer.report.SuppressionsReport;
import dev.memwake.analyzer.report.TextReport;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a report. */
final class FormatOptions {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "One of ${COMPLETION-CANDIDATES}. The default follows the ending of -o, or is text.")
  private @Nullable Format named;

  @Option(
      names = "--measure",
      paramLabel = "WHAT",
      description = "What collapsed stacks count: ${COMPLETION-CANDIDATES}. The default is live.")
  private @Nullable Measure measure;

  @Option(names = "--count", description = "In collapsed stacks, count blocks rather than bytes.")
  private boolean countBlocks;

  @Option(
      names = "--verbose",
      description =
          "In text, add whole stacks and the tables of live sites, peak and resident size.")
  private boolean verbose;

  Format format(@Nullable Path output) {
    Format format = named != null ? named : output == null ? Format.TEXT : Format.of(output);
    if (format != Format.COLLAPSED && (measure != null || countBlocks)) {
      throw new Refusal("--measure and --count are for collapsed stacks. Add --format collapsed.");
    }
    return format;
  }

  Report report(Format format, boolean colour) {
    return switch (format) {
      case TEXT -> new TextReport(colour, verbose);
      case JSON -> new JsonReport();
      case HTML -> new HtmlReport();
      case SUPPRESSIONS -> new SuppressionsReport();
      case PPROF -> throw new IllegalArgumentException("pprof is not text");
      case COLLAPSED ->
          new CollapsedReport(Objects.requireNonNullElse(measure, Measure.LIVE), countBlocks);
    };
  }
}

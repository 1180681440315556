package dev.memwake.analyzer.cli;

import dev.memwake.analyzer.report.JsonReport;
import dev.memwake.analyzer.report.Report;
import dev.memwake.analyzer.report.TextReport;
import java.util.Locale;

/** The formats that {@code --format} names. */
enum Format {
  TEXT,
  JSON;

  Report report(boolean colour) {
    return switch (this) {
      case TEXT -> new TextReport(colour);
      case JSON -> new JsonReport();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

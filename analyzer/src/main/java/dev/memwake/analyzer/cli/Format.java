package dev.memwake.analyzer.cli;

import java.nio.file.Path;
import java.util.Locale;

/** The formats that {@code --format} names. */
enum Format {
  TEXT,
  JSON,
  HTML,
  COLLAPSED,
  PPROF,
  SUPPRESSIONS;

  /** The format that a file's ending stands for. */
  static Format of(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    return switch (name.substring(Math.max(0, name.lastIndexOf('.')))) {
      case ".html", ".htm" -> HTML;
      case ".json" -> JSON;
      case ".collapsed", ".folded" -> COLLAPSED;
      case ".pprof" -> PPROF;
      case ".supp" -> SUPPRESSIONS;
      default -> name.endsWith(".pb.gz") ? PPROF : TEXT;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

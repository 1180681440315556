package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Analysis;
import java.io.IOException;
import java.io.Writer;

/** One format. */
public interface Report {
  void write(Analysis analysis, Writer out) throws IOException;
}

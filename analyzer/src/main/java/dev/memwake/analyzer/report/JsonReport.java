package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Analysis;
import java.io.IOException;
import java.io.Writer;

/** The report for scripts, as docs/json.md describes it. */
public final class JsonReport implements Report {
  @Override
  public void write(Analysis analysis, Writer out) throws IOException {
    Json.write(Document.of(analysis), out);
    out.write('\n');
  }
}

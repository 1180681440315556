package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Comparison;
import dev.memwake.analyzer.model.Excused;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Suppressed;
import java.io.IOException;

/** The {@code suppressions} and {@code baseline} members of the JSON report. */
record ExcusedJson(Json json) {
  void write(Excused excused) throws IOException {
    json.objects("suppressions", excused.suppressions(), this::suppression);
    json.object("baseline", excused.baseline(), this::baseline);
  }

  private void suppression(Suppressed line) throws IOException {
    json.text("file", line.file());
    json.number("line", line.line());
    json.text("rule", line.rule());
    json.number("findings", line.findings());
    json.amount(line.amount());
  }

  private void baseline(Comparison comparison) throws IOException {
    json.objects("findings", comparison.findings(), this::finding);
    json.objects("sites", comparison.sites(), this::site);
  }

  private void finding(Comparison.FindingChange row) throws IOException {
    json.text("change", row.change().label());
    json.text("kind", row.finding().kind().label());
    json.text("source", row.finding().source());
    json.text("fingerprint", row.finding().fingerprint());
    json.text("site", row.finding().site());
    json.object("before", row.was(), this::extent);
    json.object("after", row.is(), this::extent);
  }

  private void extent(Finding finding) throws IOException {
    json.amount(finding.amount());
    if (finding.growth() != null) {
      String name = finding.amount().sized() ? "bytesPerSecond" : "blocksPerSecond";
      json.decimal(name, finding.growth().perSecond());
    }
  }

  private void site(Comparison.SiteChange site) throws IOException {
    json.text("site", site.site());
    json.text("source", site.source());
    json.text("location", site.location());
    json.flag("estimated", site.estimated());
    json.object("before", site.before(), json::amount);
    json.object("after", site.after(), json::amount);
  }
}

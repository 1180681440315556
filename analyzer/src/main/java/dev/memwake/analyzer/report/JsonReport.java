package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.BlockList;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Peak;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Timeline;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Units;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The report for scripts, as docs/json.md describes it. */
public final class JsonReport implements Report {
  private static final int SCHEMA = 1;

  @Override
  public void write(Analysis analysis, Writer out) throws IOException {
    var json = new Json(out);
    json.object(analysis, new Members(json)::analysis);
    out.write('\n');
  }

  private record Members(Json json) {
    void analysis(Analysis analysis) throws IOException {
      json.number("schema", SCHEMA);
      json.text("verdict", label(analysis.verdict()));
      json.flag("complete", analysis.complete());
      json.objects("gaps", analysis.gaps(), this::gap);
      json.texts("notes", analysis.notes());
      json.objects("findings", analysis.findings(), this::finding);
      new ExcusedJson(json).write(analysis.excused());
      json.objects("live", analysis.live(), this::liveSite);
      json.object("peak", analysis.peak(), this::peak);
      json.object("resident", analysis.resident(), this::resident);
      json.object("timeline", analysis.timeline(), this::timeline);
      json.objects("runs", analysis.runs(), this::run);
      if (analysis.blocks() != null) {
        json.flag("blocksComplete", analysis.blocks().complete());
        json.objects("blocks", analysis.blocks().blocks(), this::block);
      }
    }

    private void gap(Gap gap) throws IOException {
      json.text("code", gap.code());
      json.text("message", gap.message());
      json.flag("couldHideFinding", gap.couldHideFinding());
    }

    private void finding(Finding finding) throws IOException {
      json.text("kind", finding.kind().label());
      json.text("source", finding.source());
      json.text("fingerprint", finding.fingerprint());
      json.text("message", Wording.headline(finding));
      json.amount(finding.amount());
      json.number("occurrences", finding.occurrences());
      json.flag("estimated", finding.estimated());
      json.text("site", finding.site());
      json.text("detectedSite", finding.detectedSite());
      details(finding.first());
      json.object("growth", finding.growth(), growth -> growth(growth, finding.amount().sized()));
      json.texts("advice", Wording.advice(finding));
      json.objects("variants", finding.variants(), this::variant);
    }

    private void variant(Variant variant) throws IOException {
      json.amount(variant.amount());
      json.number("occurrences", variant.occurrences());
      details(variant);
    }

    private void details(Variant variant) throws IOException {
      Example example = variant.example();
      json.text("cause", variant.cause().label());
      json.text("test", variant.test());
      json.text("type", example.type());
      json.text("method", example.method());
      json.text("instance", example.instance());
      address(example.address());
      json.number("size", example.size());
      json.number("offset", example.offset());
      json.number("length", example.length());
      json.object("memory", example.memory(), this::memory);
      trace("allocated", variant.allocated());
      trace("handled", variant.handled());
      json.texts("heldBy", variant.heldBy() == null ? null : variant.heldBy().steps());
      trace("freed", variant.freed());
      trace("detected", variant.detected());
      json.texts("history", example.history());
    }

    private void memory(Example.Memory memory) throws IOException {
      json.number("offset", memory.offset());
      json.text("hex", memory.hex());
    }

    private void trace(String verb, Trace trace) throws IOException {
      json.text(verb + "By", trace.thread());
      json.text(verb + "Via", trace.stack().via());
      json.texts(verb + "Through", trace.stack().above());
      json.texts(verb + "At", trace.stack().frames());
    }

    private void growth(Growth growth, boolean sized) throws IOException {
      json.decimal(sized ? "bytesPerSecond" : "blocksPerSecond", growth.perSecond());
      json.seconds("seconds", growth.over());
      json.object("ages", growth.ages(), this::ages);
    }

    private void ages(Ages ages) throws IOException {
      json.number("blocks", ages.blocks());
      json.seconds("youngestSeconds", ages.youngest());
      json.seconds("medianSeconds", ages.median());
      json.seconds("oldestSeconds", ages.oldest());
    }

    private void liveSite(LiveSite site) throws IOException {
      json.text("site", site.site());
      json.text("source", site.source());
      json.text("state", site.state().label());
      json.amount(site.amount());
      json.flag("estimated", site.estimated());
      json.text("location", site.location());
      json.texts("heldBy", site.heldBy() == null ? null : site.heldBy().steps());
      json.object("ages", site.ages(), this::ages);
      json.objects("stacks", site.shares(), this::share);
    }

    private void share(LiveSite.Share share) throws IOException {
      json.amount(share.amount());
      json.text("type", share.type());
      trace("allocated", share.allocated());
      trace("handled", share.handled());
    }

    private void peak(Peak peak) throws IOException {
      json.amount(peak.amount());
      json.seconds("atSeconds", peak.at());
      json.flag("estimated", peak.estimated());
      json.objects("sites", peak.sites(), this::peakSite);
    }

    private void peakSite(Peak.Site site) throws IOException {
      json.text("site", site.site());
      json.text("source", site.source());
      json.amount(site.amount());
    }

    private void resident(Resident resident) throws IOException {
      json.object("first", resident.first(), this::sample);
      json.object("last", resident.last(), this::sample);
    }

    private void sample(Resident.Sample sample) throws IOException {
      json.number("residentBytes", sample.resident());
      json.number("trackedBytes", sample.tracked());
      json.number("heapBytes", sample.heap() > 0 ? sample.heap() : Amount.UNKNOWN);
    }

    private void timeline(Timeline timeline) throws IOException {
      json.number("stepNanos", timeline.step().toNanos());
      json.object("bytesBySource", timeline.bytesBySource(), this::sources);
      json.numbers("residentBytes", timeline.resident());
    }

    private void sources(Map<String, List<Long>> sources) throws IOException {
      for (Map.Entry<String, List<Long>> source : sources.entrySet()) {
        json.numbers(source.getKey(), source.getValue());
      }
    }

    private void run(Run run) throws IOException {
      json.text("id", run.id());
      json.text("tracker", label(run.tracker()));
      json.number("pid", run.pid() > 0 ? run.pid() : Amount.UNKNOWN);
      json.text("start", run.start().toString());
      json.seconds("seconds", run.duration());
      json.text("ending", label(run.ending()));
      json.object("allocated", run.allocated(), json::amount);
    }

    private void block(BlockList.Block block) throws IOException {
      json.text("run", block.run());
      json.number("id", block.id());
      address(block.address());
      json.number("size", block.size());
      json.decimal("weight", block.weight());
      json.seconds("ageSeconds", block.age());
      json.text("site", block.site());
      json.text("source", block.source());
      json.text("state", block.state().label());
      json.text("test", block.test());
      json.text("location", block.stack().locate(block.site()));
    }

    private void address(long address) throws IOException {
      json.text("address", address == 0 ? null : Units.address(address));
    }

    private static String label(Enum<?> value) {
      return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}

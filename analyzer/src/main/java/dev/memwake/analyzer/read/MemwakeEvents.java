package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Kind;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.State;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.model.event.BlockStep;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.EventSink;
import dev.memwake.analyzer.read.Fields.Malformed;
import dev.memwake.analyzer.read.Fields.Row;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;

/** Decodes the recorder's events. */
final class MemwakeEvents {
  private static final int FORMAT = 1;
  private static final Pattern NOT_HEX = Pattern.compile("\\P{XDigit}");

  private final EventSink sink;

  MemwakeEvents(EventSink sink) {
    this.sink = sink;
  }

  IEventSink decoder(String name, Fields fields) {
    return switch (name) {
      case "memwake.Allocate" -> steps(BlockStep.Type.ALLOCATE, fields);
      case "memwake.Free" -> steps(BlockStep.Type.FREE, fields);
      case "memwake.Reclassify" -> steps(BlockStep.Type.RECLASSIFY, fields);
      case "memwake.Run" -> each(fields, MemwakeEvents::runMark);
      case "memwake.Origin" -> each(fields, MemwakeEvents::origin);
      case "memwake.LiveSite" -> each(fields, MemwakeEvents::liveRow);
      case "memwake.Gap" -> each(fields, MemwakeEvents::gap);
      case "memwake.Census" -> each(fields, MemwakeEvents::census);
      case "memwake.Finding" -> each(fields, row -> fault(row, row.number("census")));
      case "memwake.GuardViolation", "memwake.BadFree", "memwake.ZombieCall", "memwake.Leak" ->
          each(fields, row -> fault(row, 0));
      default -> values -> {};
    };
  }

  private IEventSink each(Fields fields, Function<Row, Event> decode) {
    return values -> sink.accept(decode.apply(fields.row(values)));
  }

  private IEventSink steps(BlockStep.Type type, Fields fields) {
    int time = fields.index("startTime");
    int run = fields.index("run");
    int block = fields.index("block");
    int origin = fields.index("origin");
    int census = fields.index("census");
    int size = fields.index("size");
    int weight = fields.index("weight");
    int address = type == BlockStep.Type.ALLOCATE ? fields.index("address") : -1;
    int previous = type == BlockStep.Type.RECLASSIFY ? fields.index("previousOrigin") : -1;
    var step = new BlockStep();
    step.type = type;
    return values -> {
      step.time = Fields.number(values[time]);
      step.run = Fields.number(values[run]);
      step.block = Fields.number(values[block]);
      step.origin = (int) Fields.number(values[origin]);
      step.census = Fields.number(values[census]);
      step.size = size(Fields.number(values[size]));
      step.weight = (float) Fields.quantity(values[weight]).doubleValue();
      step.address = address < 0 ? 0 : Fields.number(values[address]);
      step.previousOrigin = previous < 0 ? 0 : (int) Fields.number(values[previous]);
      if (!Float.isFinite(step.weight) || step.weight <= 0) {
        throw new Malformed();
      }
      sink.step(step);
    };
  }

  private static Event runMark(Row row) {
    checkFormat(row);
    return new Event.RunMark(
        row.number("run"),
        row.flag("agent"),
        row.number("census"),
        row.number("blockEvents"),
        row.number("blocksBefore"));
  }

  private static Event census(Row row) {
    checkFormat(row);
    return new Event.CensusEnd(
        row.number("run"),
        row.number("census"),
        row.flag("exiting"),
        row.integer("liveSites"),
        row.integer("findings"),
        row.integer("gaps"),
        row.number("blockEvents"));
  }

  private static void checkFormat(Row row) {
    if (row.number("format") > FORMAT) {
      throw new Refusal(
          "The recording is in Memwake's format "
              + row.number("format")
              + ", and this analyzer reads up to format "
              + FORMAT
              + ". Use the analyzer that came with the recorder, or a newer one.");
    }
  }

  private static Event.OriginInfo origin(Row row) {
    return new Event.OriginInfo(
        row.number("run"),
        row.integer("origin"),
        row.text("site"),
        row.text("source"),
        row.optionalText("type"),
        State.labelled(row.text("state")).orElseThrow(Malformed::new),
        row.flag("collected"),
        row.flag("estimated"),
        row.optionalText("test"),
        row.optionalText("allocatedBy"),
        row.text("allocatedAt"));
  }

  private static Event liveRow(Row row) {
    return new Event.LiveRow(row.number("run"), row.number("census"), origin(row), amount(row));
  }

  private static Event gap(Row row) {
    return new Event.GapRow(
        row.number("run"), row.number("census"), Gap.hiding(row.text("code"), row.text("message")));
  }

  private static Event fault(Row row, long census) {
    String site = row.text("site");
    String detectedSite = row.optionalText("detectedSite");
    String freedSite = row.has("freedSite") ? row.optionalText("freedSite") : null;
    return new Event.Fault(
        row.number("run"),
        census,
        row.integer("finding"),
        Kind.labelled(row.text("kind")).filter(k -> k != Kind.GROWTH).orElseThrow(Malformed::new),
        row.text("source"),
        site,
        detectedSite,
        row.flag("estimated"),
        new Variant(
            row.text("cause"),
            amount(row),
            row.number("occurrences"),
            row.optionalText("test"),
            trace(row, "allocatedBy", "allocatedAt", site),
            trace(row, "freedBy", "freedAt", freedSite),
            trace(row, "detectedBy", "detectedAt", detectedSite),
            example(row)));
  }

  private static Example example(Row row) {
    String hex = NOT_HEX.matcher(row.text("memory")).replaceAll("");
    return new Example(
        row.text("message"),
        row.optionalText("type"),
        row.optionalText("method"),
        row.optionalText("instance"),
        row.number("address"),
        size(row.number("size")),
        row.number("offset"),
        row.number("length"),
        hex.isEmpty() || hex.length() % 2 != 0
            ? null
            : new Example.Memory(row.number("memoryOffset"), hex.toLowerCase(Locale.ROOT)),
        row.text("history").lines().toList());
  }

  private static Trace trace(Row row, String thread, String stack, @Nullable String site) {
    return new Trace(row.optionalText(thread), Stack.parse(row.text(stack), site));
  }

  private static Amount amount(Row row) {
    return new Amount(row.number("blocks"), size(row.number("bytes")));
  }

  private static long size(long bytes) {
    return bytes < 0 ? Amount.UNKNOWN : bytes;
  }
}

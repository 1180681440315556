package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.model.event.BlockEvent;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.EventSink;
import dev.memwake.analyzer.read.Fields.Malformed;
import dev.memwake.analyzer.read.Fields.Row;
import dev.memwake.format.Cause;
import dev.memwake.format.Floors;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.Labelled;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;

/** Decodes the recorder's events. */
final class MemwakeEvents {
  private static final int FORMAT = 3;
  private static final Pattern NOT_HEX = Pattern.compile("[^\\p{XDigit}?]");
  private static final String LOST_FRAME = "(a frame whose event was lost)";

  /** By run and number, as a stack's line {@code #N} names them. */
  private final Map<Long, Map<String, String>> frames = new HashMap<>();

  /** Events with stacks, which may come before the frames that they name. */
  private final List<Supplier<Event>> waiting = new ArrayList<>();

  private final EventSink sink;

  MemwakeEvents(EventSink sink) {
    this.sink = sink;
  }

  IEventSink decoder(String name, Fields fields) {
    return switch (name) {
      case "memwake.Allocate" -> blockEvents(BlockEvent.Type.ALLOCATE, fields);
      case "memwake.Free" -> blockEvents(BlockEvent.Type.FREE, fields);
      case "memwake.Reclassify" -> blockEvents(BlockEvent.Type.RECLASSIFY, fields);
      case "memwake.Run" -> values -> run(fields.row(values));
      case "memwake.Revoke" -> values -> sink.accept(revoke(fields.row(values.clone())));
      case "memwake.Frame" -> values -> frame(fields.row(values));
      case "memwake.Origin" -> atChunkEnd(fields, this::origin);
      case "memwake.LiveSite" -> atChunkEnd(fields, this::liveRow);
      case "memwake.HotSite" -> each(fields, MemwakeEvents::hotSite);
      case "memwake.PeakSite" -> each(fields, MemwakeEvents::peakRow);
      case "memwake.Gap" -> each(fields, MemwakeEvents::gap);
      case "memwake.Resident" -> each(fields, ResidentEvents::decode);
      case "memwake.Census" -> each(fields, MemwakeEvents::census);
      case "memwake.History" -> each(fields, MemwakeEvents::history);
      case "memwake.Finding" -> atChunkEnd(fields, row -> fault(row, row.number("census")));
      case "memwake.GuardViolation",
          "memwake.BadFree",
          "memwake.ZombieCall",
          "memwake.Leak",
          "memwake.OutOfMemory" ->
          values -> faultEvent(fields, values);
      default -> values -> {};
    };
  }

  /** Sends on the events that were waiting. Returns false if any was malformed. */
  boolean endChunk() {
    boolean sound = true;
    for (Supplier<Event> event : waiting) {
      try {
        sink.accept(event.get());
      } catch (Malformed e) {
        sound = false;
      }
    }
    waiting.clear();
    return sound;
  }

  /** It copies the values, since JMC reuses its array for the next event. */
  private IEventSink atChunkEnd(Fields fields, Function<Row, Event> decode) {
    return values -> {
      Row row = fields.row(values.clone());
      waiting.add(() -> decode.apply(row));
    };
  }

  /** There may be a fault event for each block, so those without stacks are not held back. */
  private void faultEvent(Fields fields, Object[] values) {
    Row row = fields.row(values);
    if (row.optionalText("allocatedAt") == null && row.optionalText("detectedAt") == null) {
      sink.accept(fault(row, 0));
    } else {
      atChunkEnd(fields, copy -> fault(copy, 0)).addEvent(values);
    }
  }

  private void frame(Row row) {
    frames
        .computeIfAbsent(row.number("run"), unused -> new HashMap<>())
        .put("#" + row.number("frame"), row.text("text"));
  }

  private String stack(Row row, String field) {
    String text = Objects.requireNonNullElse(row.optionalText(field), "");
    if (!text.startsWith("#")) {
      return text;
    }
    Map<String, String> known = frames.getOrDefault(row.number("run"), Map.of());
    return text.lines()
        .map(line -> known.getOrDefault(line, LOST_FRAME))
        .collect(Collectors.joining("\n"));
  }

  private IEventSink each(Fields fields, Function<Row, Event> decode) {
    return values -> sink.accept(decode.apply(fields.row(values)));
  }

  private IEventSink blockEvents(BlockEvent.Type type, Fields fields) {
    int time = fields.index("startTime");
    int run = fields.index("run");
    int block = fields.index("block");
    int origin = fields.index("origin");
    int census = fields.index("census");
    int size = fields.index("size");
    int weight = fields.index("weight");
    int address = type == BlockEvent.Type.ALLOCATE ? fields.index("address") : -1;
    int previous = type == BlockEvent.Type.RECLASSIFY ? fields.index("previousOrigin") : -1;
    int delay = fields.has("delay") ? fields.index("delay") : -1;
    var event = new BlockEvent();
    event.type = type;
    return values -> {
      event.time = Fields.number(values[time]) - (delay < 0 ? 0 : Fields.number(values[delay]));
      event.run = Fields.number(values[run]);
      event.block = Fields.number(values[block]);
      event.origin = (int) Fields.number(values[origin]);
      event.census = Fields.number(values[census]);
      event.size = Fields.size(values[size]);
      event.weight = (float) Fields.quantity(values[weight]).doubleValue();
      event.address = address < 0 ? 0 : Fields.number(values[address]);
      event.previousOrigin = previous < 0 ? 0 : (int) Fields.number(values[previous]);
      if (!Float.isFinite(event.weight) || event.weight <= 0) {
        throw new Malformed();
      }
      sink.block(event);
    };
  }

  private void run(Row row) {
    sink.accept(runMark(row));
    if (row.has("pid")) {
      List<String> packages =
          Stream.of(row.text("packages").split(":", 0)).filter(name -> !name.isEmpty()).toList();
      sink.accept(new Event.Program(row.number("run"), row.number("pid"), packages));
    }
  }

  private Event revoke(Row row) {
    return new Event.Revoke(
        row.number("run"),
        row.time("startTime"),
        row.integer("origin"),
        row.number("address"),
        row.size("size"),
        () -> trace(row, "freed"));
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
    long end = row.time("startTime") + (row.has("duration") ? row.nanos("duration") : 0);
    return new Event.CensusEnd(
        row.number("run"),
        row.number("census"),
        row.flag("exiting"),
        row.isSet("beforeShutdown"),
        row.isSet("judged"),
        row.time("startTime"),
        end,
        row.integer("liveSites"),
        row.integer("findings"),
        row.integer("gaps"),
        row.number("blockEvents"),
        row.isSet("interim")
            ? new Event.Interim(row.nanos("searchAge"), row.number("used"), row.number("limit"))
            : null,
        row.has("peakSites")
            ? new Event.Totals(allocated(row), end - row.nanos("peakAge"), row.integer("peakSites"))
            : Event.Totals.NONE);
  }

  private static Event hotSite(Row row) {
    return new Event.HotSite(
        row.number("run"),
        row.time("startTime"),
        row.integer("origin"),
        amount(row),
        allocated(row));
  }

  private static Event peakRow(Row row) {
    return new Event.PeakRow(
        row.number("run"), row.number("census"), row.integer("origin"), amount(row));
  }

  private static Event history(Row row) {
    long end = row.time("startTime");
    try {
      return new Event.History(
          row.number("run"),
          row.text("site"),
          row.text("source"),
          row.flag("pool"),
          row.flag("sized"),
          end - Math.max(0, row.nanos("span")),
          end,
          Floors.parse(row.text("floors")));
    } catch (NumberFormatException e) {
      throw new Malformed();
    }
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

  private Event.OriginInfo origin(Row row) {
    return new Event.OriginInfo(
        row.number("run"),
        row.integer("origin"),
        row.text("site"),
        row.text("source"),
        row.optionalText("type"),
        Labelled.find(State.values(), row.text("state")).orElseThrow(Malformed::new),
        row.flag("collected"),
        row.flag("estimated"),
        row.isSet("hot"),
        row.optionalText("test"),
        row.optionalText("allocatedBy"),
        stack(row, "allocatedAt"));
  }

  private Event liveRow(Row row) {
    return new Event.LiveRow(
        row.number("run"),
        row.number("census"),
        origin(row),
        amount(row),
        row.optionalText("reason"),
        heldBy(row),
        trace(row, "handled"),
        row.optionalText("likelySite"),
        row.textIfSet("blockIds"));
  }

  private static @Nullable HeldBy heldBy(Row row) {
    String text = row.textIfSet("heldBy");
    return text == null ? null : HeldBy.parse(text);
  }

  private static Event gap(Row row) {
    return new Event.GapRow(
        row.number("run"),
        row.number("census"),
        new Gap(row.text("code"), row.text("message"), !row.isSet("harmless")));
  }

  private Event fault(Row row, long census) {
    return new Event.Fault(
        row.number("run"),
        census,
        row.integer("finding"),
        Labelled.find(Kind.values(), row.text("kind"))
            .filter(kind -> kind != Kind.GROWTH)
            .orElseThrow(Malformed::new),
        row.text("source"),
        row.text("site"),
        row.optionalText("detectedSite"),
        row.flag("estimated"),
        new Variant(
            Labelled.find(Cause.values(), row.text("cause")).orElseThrow(Malformed::new),
            amount(row),
            row.number("occurrences"),
            row.optionalText("test"),
            trace(row, "allocated"),
            trace(row, "handled"),
            trace(row, "freed"),
            trace(row, "detected"),
            heldBy(row),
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
        row.size("size"),
        row.number("offset"),
        row.number("length"),
        hex.isEmpty() || hex.length() % 2 != 0
            ? null
            : new Example.Memory(row.number("memoryOffset"), hex.toLowerCase(Locale.ROOT)),
        row.text("history").lines().toList(),
        row.has("historyId") ? row.integer("historyId") : 0);
  }

  /** Format 1 has only the finding's site for an allocation. */
  private Trace trace(Row row, String verb) {
    String site = row.optionalText(verb + "Site");
    if (site == null && verb.equals("allocated")) {
      site = row.text("site");
    }
    return new Trace(row.optionalText(verb + "By"), Stack.parse(stack(row, verb + "At"), site));
  }

  private static Amount amount(Row row) {
    return new Amount(row.number("blocks"), row.size("bytes"));
  }

  private static Amount allocated(Row row) {
    return new Amount(row.number("allocatedBlocks"), row.size("allocatedBytes"));
  }
}

package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.EventSink;
import dev.memwake.analyzer.read.Fields.Row;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;

/** Decodes the few JDK events that the replay needs. None holds the process's environment. */
final class JvmEvents {
  private static final Set<String> YOUNG = Set.of("G1New", "DefNew", "ParallelScavenge");
  private static final Set<String> WHOLE_HEAP = Set.of("G1Full", "SerialOld", "ParallelOld", "Z");
  private static final Set<String> ON_REQUEST = Set.of("System.gc()", "Diagnostic Command");

  private final EventSink sink;

  JvmEvents(EventSink sink) {
    this.sink = sink;
  }

  IEventSink decoder(String name, Fields fields) {
    return switch (name) {
      case "jdk.JVMInformation" -> each(fields, "pid", JvmEvents::jvm);
      case "jdk.GarbageCollection" -> each(fields, "sumOfPauses", JvmEvents::collection);
      case "jdk.YoungGarbageCollection" -> each(fields, "tenuringThreshold", JvmEvents::tenuring);
      case "jdk.ResidentSetSize" -> each(fields, "size", JvmEvents::resident);
      case "jdk.GCHeapSummary" -> each(fields, "heapSpace:committedSize", JvmEvents::heap);
      case "jdk.DataLoss" -> each(fields, "startTime", row -> new Event.DataLoss());
      case "jdk.DumpReason", "jdk.Shutdown" -> each(fields, "reason", JvmEvents::crash);
      case "jdk.ActiveSetting" -> each(fields, "value", JvmEvents::mallocInterval);
      default -> values -> {};
    };
  }

  /** The JDK's events change between releases, so a type without the needed field is no damage. */
  private IEventSink each(Fields fields, String needed, Function<Row, @Nullable Event> decode) {
    if (!fields.has(needed)) {
      return values -> {};
    }
    return values -> {
      Event event = decode.apply(fields.row(values));
      if (event != null) {
        sink.accept(event);
      }
    };
  }

  private static Event jvm(Row row) {
    return new Event.Jvm(row.number("pid"), row.time("jvmStartTime"));
  }

  /** ZGC's minor collections are left out, since they clear no references. */
  private static @Nullable Event collection(Row row) {
    String name = row.text("name");
    boolean wholeHeap =
        switch (name) {
          // A cycle that G1 undoes before it marks anything has no pause.
          case "G1Old" -> row.nanos("sumOfPauses") > 0;
          // Shenandoah's young cycles have the same name as its whole ones. ZGC clears only old
          // references, and promotes them all first only when it is asked to collect.
          case "Shenandoah", "ZGC Major" -> ON_REQUEST.contains(row.text("cause"));
          default -> WHOLE_HEAP.contains(name);
        };
    if (!wholeHeap && !YOUNG.contains(name)) {
      return null;
    }
    long start = row.time("startTime");
    return new Event.Collected(row.number("gcId"), start, start + row.nanos("duration"), wholeHeap);
  }

  private static Event tenuring(Row row) {
    return new Event.Tenuring(row.number("gcId"), row.integer("tenuringThreshold"));
  }

  private static Event resident(Row row) {
    return new Event.ResidentSize(row.time("startTime"), row.number("size"));
  }

  private static Event heap(Row row) {
    long used =
        "After GC".equals(row.optionalText("when")) ? row.number("heapUsed") : Amount.UNKNOWN;
    return new Event.HeapSize(row.time("startTime"), row.number("heapSpace:committedSize"), used);
  }

  private static @Nullable Event crash(Row row) {
    return switch (row.text("reason")) {
      case "Crash", "VM Error", "Out of Memory" ->
          new Event.Crash(
              row.value("eventThread") instanceof IMCThread thread ? thread.getThreadName() : null,
              JavaFrames.of(row.value("stackTrace")));
      default -> null;
    };
  }

  private static @Nullable Event mallocInterval(Row row) {
    String value = row.text("value");
    return row.text("name").equals("nativemem") && value.matches("\\d{1,18}")
        ? new Event.MallocInterval(Long.parseLong(value))
        : null;
  }
}

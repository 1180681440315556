package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.event.EventSink;
import dev.memwake.analyzer.model.event.NativeStack;
import dev.memwake.format.Frames;
import dev.memwake.format.MallocFrames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCMethod;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;

/** Decodes async-profiler's {@code nativemem} events. */
final class MallocEvents {
  private static final Set<IMCFrame.Type> NATIVE_TYPES =
      Set.of(IMCFrame.Type.NATIVE, IMCFrame.Type.CPP, IMCFrame.Type.KERNEL);

  private final EventSink sink;
  private final Map<List<List<String>>, NativeStack> distinct = new HashMap<>();

  MallocEvents(EventSink sink) {
    this.sink = sink;
  }

  IEventSink decoder(String name, Fields fields) {
    return switch (name) {
      case "profiler.Malloc" -> mallocs(fields);
      case "profiler.Free" -> frees(fields);
      default -> values -> {};
    };
  }

  private IEventSink mallocs(Fields fields) {
    int time = fields.index("startTime");
    int address = fields.index("address");
    int size = fields.index("size");
    int stack = fields.index("stackTrace");
    // A decoder lasts for one chunk, in which JMC has one object for each stack.
    var stacks = new IdentityHashMap<Object, NativeStack>();
    var javaTexts = new IdentityHashMap<IMCFrame, Optional<String>>();
    Function<Object, NativeStack> decode = value -> stack(value, javaTexts);
    return values ->
        sink.malloc(
            Fields.number(values[time]),
            Fields.number(values[address]),
            Fields.number(values[size]),
            stacks.computeIfAbsent(values[stack], decode));
  }

  private IEventSink frees(Fields fields) {
    int time = fields.index("startTime");
    int address = fields.index("address");
    return values -> sink.free(Fields.number(values[time]), Fields.number(values[address]));
  }

  private NativeStack stack(@Nullable Object value, Map<IMCFrame, Optional<String>> javaTexts) {
    var top = new MallocFrames();
    List<String> java = new ArrayList<>();
    if (value instanceof IMCStackTrace trace) {
      for (IMCFrame frame : trace.getFrames()) {
        Optional<String> text = javaTexts.computeIfAbsent(frame, MallocEvents::javaText);
        if (text.isPresent()) {
          java.add(text.get());
        } else if (java.isEmpty()) {
          add(frame, top);
        }
      }
    }
    List<String> nativeFrames = top.c().stream().map(MallocEvents::text).toList();
    List<String> javaFrames = List.copyOf(java);
    return distinct.computeIfAbsent(
        List.of(nativeFrames, javaFrames),
        unused -> new NativeStack(distinct.size(), nativeFrames, javaFrames));
  }

  /** Empty for a frame of C's, or one that a stack trace would hide. */
  private static Optional<String> javaText(IMCFrame frame) {
    var alone = new MallocFrames();
    add(frame, alone);
    return alone.java().stream().findAny().map(MallocEvents::text);
  }

  private static void add(IMCFrame frame, MallocFrames frames) {
    IMCMethod method = frame.getMethod();
    frames.add(
        method.getType() == null ? "" : method.getType().getFullName(),
        method.getMethodName(),
        NATIVE_TYPES.contains(frame.getType()),
        Boolean.TRUE.equals(method.isNative()),
        Objects.requireNonNullElse(frame.getFrameLineNumber(), 0));
  }

  private static String text(StackTraceElement frame) {
    return Frames.format(frame).intern();
  }
}

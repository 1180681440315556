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
  private final Map<StackTraceElement, String> texts = new HashMap<>();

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
    Function<Object, NativeStack> decode = this::stack;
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

  private NativeStack stack(@Nullable Object value) {
    var frames = new MallocFrames();
    if (value instanceof IMCStackTrace trace) {
      for (IMCFrame frame : trace.getFrames()) {
        IMCMethod method = frame.getMethod();
        String owner = method.getType() == null ? "" : method.getType().getFullName();
        frames.add(
            owner,
            method.getMethodName(),
            NATIVE_TYPES.contains(frame.getType()),
            Boolean.TRUE.equals(method.isNative()),
            Objects.requireNonNullElse(frame.getFrameLineNumber(), 0));
      }
    }
    List<String> nativeFrames = texts(frames.c());
    List<String> javaFrames = texts(frames.java());
    return distinct.computeIfAbsent(
        List.of(nativeFrames, javaFrames),
        unused -> new NativeStack(distinct.size(), nativeFrames, javaFrames));
  }

  private List<String> texts(List<StackTraceElement> frames) {
    List<String> result = new ArrayList<>(frames.size());
    for (StackTraceElement frame : frames) {
      result.add(texts.computeIfAbsent(frame, unused -> Frames.format(frame).intern()));
    }
    return List.copyOf(result);
  }
}

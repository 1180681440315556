package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.event.EventSink;
import dev.memwake.analyzer.model.event.NativeStack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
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
    List<String> nativeFrames = new ArrayList<>();
    List<String> javaFrames = new ArrayList<>();
    if (value instanceof IMCStackTrace trace) {
      for (IMCFrame frame : trace.getFrames()) {
        IMCMethod method = frame.getMethod();
        String owner = method.getType() == null ? "" : method.getType().getFullName();
        if (!owner.isEmpty() && !NATIVE_TYPES.contains(frame.getType())) {
          javaFrames.add(JavaFrames.format(frame).intern());
        } else if (javaFrames.isEmpty() && !owner.startsWith("libasyncProfiler")) {
          nativeFrames.add((method.getMethodName() + "(" + owner + ")").intern());
        }
      }
    }
    return distinct.computeIfAbsent(
        List.of(nativeFrames, javaFrames),
        unused -> new NativeStack(distinct.size(), nativeFrames, javaFrames));
  }
}

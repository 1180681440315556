package dev.memwake.agent.source.malloc;

import dev.memwake.agent.hooks.Task;
import dev.memwake.format.MallocFrames;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;

/** Reads the mallocs and frees of one scratch file, and puts them in the order of their times. */
final class MallocEvents {
  private static final Set<String> C_FRAMES = Set.of("Native", "C++", "Kernel");
  private static final int STEPS_PER_CHECK = 1 << 12;

  /** A thread that mallocs, and the native call that it seems to be in. */
  static final class Caller {
    final String name;
    long call;
    long lastStep;
    @Nullable MallocStack lastStack;

    Caller(String name) {
      this.name = name;
    }
  }

  /**
   * A malloc, or a free if the size is zero.
   *
   * @param stack null for a free, and for a malloc that is not to be tracked
   */
  record MallocEvent(
      long time, long address, long size, Caller caller, @Nullable MallocStack stack) {}

  private MallocEvents() {}

  /** Runs {@code meanwhile} every few milliseconds. */
  static List<MallocEvent> read(Path file, MallocStacks stacks, Task meanwhile) throws Throwable {
    List<MallocEvent> steps = new ArrayList<>();
    // The parser has one object for each stack and each thread of a chunk.
    IdentityHashMap<RecordedStackTrace, Optional<MallocStack>> known = new IdentityHashMap<>();
    IdentityHashMap<RecordedThread, Caller> callers = new IdentityHashMap<>();
    try (RecordingFile recording = new RecordingFile(file)) {
      while (recording.hasMoreEvents()) {
        RecordedEvent event = recording.readEvent();
        String name = event.getEventType().getName();
        boolean malloc = name.equals("profiler.Malloc");
        if (malloc || name.equals("profiler.Free")) {
          RecordedStackTrace trace = malloc ? event.getStackTrace() : null;
          steps.add(
              new MallocEvent(
                  event.getLong("startTime"),
                  event.getLong("address"),
                  malloc ? event.getLong("size") : 0,
                  callers.computeIfAbsent(event.getThread(), MallocEvents::callerOf),
                  trace == null
                      ? null
                      : known
                          .computeIfAbsent(trace, raw -> stacks.of(framesOf(raw)))
                          .orElse(null)));
          if (steps.size() % STEPS_PER_CHECK == 0) {
            meanwhile.run();
          }
        }
      }
    }
    steps.sort(Comparator.comparingLong(MallocEvent::time));
    return steps;
  }

  private static Caller callerOf(@Nullable RecordedThread thread) {
    String name = thread == null ? null : thread.getJavaName();
    if (name == null && thread != null) {
      name = thread.getOSName();
    }
    // The main thread takes this name when its method returns, and the file has only the last.
    if ("DestroyJavaVM".equals(name)) {
      name = "main";
    }
    return new Caller(name == null || name.isEmpty() ? "unnamed thread" : name);
  }

  private static MallocFrames framesOf(RecordedStackTrace trace) {
    MallocFrames frames = new MallocFrames();
    for (RecordedFrame frame : trace.getFrames()) {
      RecordedMethod method = frame.getMethod();
      String owner = method.getType() == null ? "" : method.getType().getName();
      if (owner.isEmpty() || C_FRAMES.contains(frame.getType())) {
        frames.addC(method.getName(), owner);
      } else {
        boolean isNative = Modifier.isNative(method.getModifiers());
        frames.addJava(owner, method.getName(), isNative, frame.getLineNumber());
      }
    }
    return frames;
  }
}

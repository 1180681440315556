package dev.memwake.agent.source.malloc;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A thread in the profiler's file. It tells that thread's native calls apart, by their events. */
final class CallingThread {
  /** A thread that neither mallocs nor frees for this long has most likely left its native call. */
  private static final long BETWEEN_CALLS = TimeUnit.MICROSECONDS.toNanos(200);

  final String name;
  private long call;
  private long lastEvent;
  private @Nullable RecordedStack lastStack;

  CallingThread(String name) {
    this.name = name;
  }

  /** The time at which the current call began, which serves as its id. */
  long call() {
    return call;
  }

  void noteEvent(long time) {
    if (time - lastEvent > BETWEEN_CALLS) {
      call = time;
    }
    lastEvent = time;
  }

  void noteMalloc(RecordedStack stack) {
    if (lastStack == null || !lastStack.hasSameJavaFrames(stack)) {
      call = lastEvent;
    }
    lastStack = stack;
  }

  /** To free what it has just made is how a call ends that comes in a tight loop. */
  void noteFree(CallSite site) {
    if (lastStack != null && lastStack.site == site) {
      call = lastEvent;
    }
  }
}

package dev.memwake.internal.stack;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the line that called the library's API, where no agent has tagged it. A look at the newest
 * frames costs a fraction of a whole stack, which the library alone would also have to decode.
 */
public final class Callers {
  /** The API's own frames, and the caller's. */
  private static final int USUAL_FRAMES = 8;

  private static final StackWalker WALKER = StackWalker.getInstance(Set.of(), USUAL_FRAMES);

  private final Stacks stacks;
  private final Map<StackTraceElement, TaggedCall> calls = new ConcurrentHashMap<>();

  public Callers(Stacks stacks) {
    this.stacks = stacks;
  }

  /** Null if whole stacks are wanted, or only Memwake is on the stack. */
  public @Nullable TaggedCall current() {
    StackWalker.StackFrame frame =
        stacks.isSparing() ? WALKER.walk(Callers::firstOutside).orElse(null) : null;
    return frame == null
        ? null
        : calls.computeIfAbsent(
            frame.toStackTraceElement(),
            line -> new TaggedCall(stacks, line.getClassName(), line.getMethodName()));
  }

  private static Optional<StackWalker.StackFrame> firstOutside(
      Stream<StackWalker.StackFrame> frames) {
    return frames.filter(frame -> !FrameRules.isMemwake(frame.getClassName())).findFirst();
  }
}

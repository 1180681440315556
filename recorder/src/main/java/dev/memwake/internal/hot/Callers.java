package dev.memwake.internal.hot;

import dev.memwake.internal.stack.FrameRules;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the line that called the library's API, where no agent has tagged it. A look at the newest
 * frames costs a fraction of a whole stack, which the library alone would also have to decode.
 */
public final class Callers {
  /** This class's, the API's and the caller's. Each more costs as much as a block's guards. */
  private static final int USUAL_FRAMES = 3;

  private static final StackWalker WALKER = StackWalker.getInstance(Set.of(), USUAL_FRAMES);

  private final HotLines lines;
  private final BooleanSupplier wanted;
  private final Map<StackTraceElement, TaggedCall> calls = new ConcurrentHashMap<>();

  public Callers(HotLines lines, BooleanSupplier wanted) {
    this.wanted = wanted;
    this.lines = lines;
  }

  /**
   * Call it straight from a public method. Null if whole stacks are wanted, or only Memwake is on
   * the stack.
   */
  public @Nullable TaggedCall current() {
    StackWalker.StackFrame frame =
        lines.isEnabled() && wanted.getAsBoolean()
            ? WALKER.walk(Callers::firstOutside).orElse(null)
            : null;
    return frame == null
        ? null
        : calls.computeIfAbsent(
            frame.toStackTraceElement(),
            line -> new TaggedCall(lines, line.getClassName(), line.getMethodName()));
  }

  private static Optional<StackWalker.StackFrame> firstOutside(
      Stream<StackWalker.StackFrame> frames) {
    return frames.filter(frame -> !FrameRules.isMemwake(frame.getClassName())).findFirst();
  }
}

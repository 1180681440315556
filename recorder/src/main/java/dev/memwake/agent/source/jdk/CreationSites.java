package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells the threads and class loaders that a program asks for from those of the JDK and Memwake.
 */
final class CreationSites {
  private CreationSites() {}

  /**
   * Where the calling thread is making one, from inside an advice. Null if it is not to be tracked.
   * They are few and costly, so {@code sample=} passes over none.
   *
   * @param constructor accepts the frames of the new object's own constructors
   */
  static @Nullable Trace of(SourceContext context, Predicate<StackTraceElement> constructor) {
    if (!context.isTracking() || context.thread().isReentered()) {
      return null;
    }
    FrameRules rules = context.stacks().rules();
    Stack stack = rules.blameCaller(context.ledger().stacks().capture(), constructor);
    StackTraceElement maker =
        stack.newest(frame -> rules.codeOf(frame) != Code.JDK || isHousekeeping(frame));
    return maker == null || isHousekeeping(maker) ? null : Trace.onThisThread(stack);
  }

  /** Flight Recorder, the exit, and whatever a class of the JDK sets up once. */
  private static boolean isHousekeeping(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.startsWith("jdk.jfr.")
        || name.equals("java.lang.Shutdown")
        || (frame.getMethodName().equals("<clinit>") && FrameRules.isJdkAtWork(frame));
  }
}

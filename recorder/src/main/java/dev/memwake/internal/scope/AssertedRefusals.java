package dev.memwake.internal.scope;

import dev.memwake.MemoryError;
import dev.memwake.format.Cause;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.FrameRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A test may assert that a released object refuses a call. So while an assertion waits for an
 * exception, such calls are held back. One is no fault if the exception that arrives came out of
 * it. One that was swallowed on the way is reported after all.
 */
public final class AssertedRefusals {
  private static final int MOST_HELD = 64;

  /** A chain of causes may be a loop. */
  private static final int MOST_CAUSES = 16;

  @SuppressWarnings("ThreadLocalUsage") // There is one ledger, and so one of these.
  private final ThreadLocal<@Nullable Assertion> innermost = new ThreadLocal<>();

  private final Consumer<Fault> report;
  private volatile boolean inUse;

  private record Assertion(@Nullable Assertion outer, boolean expectsThrow, List<Fault> held) {}

  AssertedRefusals(Consumer<Fault> report) {
    this.report = report;
  }

  /** The calling thread is about to run some of a test's code. Each call needs its {@link #end}. */
  public void begin(boolean expectsThrow) {
    inUse = true;
    innermost.set(new Assertion(innermost.get(), expectsThrow, new ArrayList<>()));
  }

  /** That code has ended, and this is the exception that the test accepted, if any. */
  public void end(@Nullable Throwable asserted) {
    Assertion ended = innermost.get();
    if (ended != null) {
      innermost.set(ended.outer());
      ended.held().stream().filter(fault -> !cameOutOf(asserted, fault)).forEach(report);
    }
  }

  /** Returns whether it took the fault. */
  boolean hold(Fault fault) {
    boolean refusable = fault.cause() == Cause.CALL || fault.cause() == Cause.RELEASE;
    Assertion waiting = inUse && refusable ? innermost.get() : null;
    return waiting != null
        && waiting.expectsThrow()
        && waiting.held().size() < MOST_HELD
        && waiting.held().add(fault);
  }

  /** Memwake's own error is no refusal of the library's, and catching it hides nothing. */
  private static boolean cameOutOf(@Nullable Throwable asserted, Fault fault) {
    Trace call = fault.detected();
    return call != null
        && Stream.iterate(asserted, thrown -> thrown != null, Throwable::getCause)
            .limit(MOST_CAUSES)
            .takeWhile(thrown -> !(thrown instanceof MemoryError))
            .anyMatch(thrown -> isThrownUnder(call.stack().frames(), thrown));
  }

  /** The hook and the throw are at different lines of the newest method, but share its callers. */
  private static boolean isThrownUnder(List<StackTraceElement> call, Throwable thrown) {
    List<StackTraceElement> trace =
        Arrays.stream(thrown.getStackTrace())
            .filter(frame -> !FrameRules.isMemwake(frame.getClassName()))
            .toList();
    int size = call.size();
    return size > 0
        && IntStream.rangeClosed(0, trace.size() - size)
            .anyMatch(
                top ->
                    trace.get(top).getMethodName().equals(call.get(0).getMethodName())
                        && trace.subList(top + 1, top + size).equals(call.subList(1, size)));
  }
}

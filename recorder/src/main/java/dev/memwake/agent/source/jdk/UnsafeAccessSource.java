package dev.memwake.agent.source.jdk;

import dev.memwake.agent.runtime.AccessChecks;
import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.UnsafeCode;
import java.util.function.LongBinaryOperator;

/** Reads and writes through {@code sun.misc.Unsafe}, so that a bad one is caught at its line. */
public final class UnsafeAccessSource implements Source {
  @Override
  public String name() {
    return "unsafe-access";
  }

  @Override
  public void install(SourceContext context) {
    if (context.recorder().settings().sample() > 0) {
      return;
    }
    context.hook("sun.misc.Unsafe", UnsafeCode::hookAccess);
    AccessChecks checks = new AccessChecks(context);
    LongBinaryOperator read = checks::read;
    LongBinaryOperator write = checks::write;
    context.watchArming(
        () -> {
          context.bridge().onRead(context.isTracking() ? read : null);
          context.bridge().onWrite(context.isTracking() ? write : null);
        });
  }
}

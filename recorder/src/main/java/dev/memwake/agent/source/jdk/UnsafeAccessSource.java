package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.AccessChecks;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.UnsafeCode;
import java.util.function.LongBinaryOperator;

/** Reads and writes through {@code sun.misc.Unsafe}, so that a bad one is caught at its line. */
public final class UnsafeAccessSource implements Source {
  private final NativeBlocks nativeBlocks;

  public UnsafeAccessSource(NativeBlocks nativeBlocks) {
    this.nativeBlocks = nativeBlocks;
  }

  @Override
  public String name() {
    return "unsafe-access";
  }

  @Override
  public void install(SourceContext context) {
    if (context.recorder().settings().sample() > 0) {
      return;
    }
    context.classes().hook("sun.misc.Unsafe", UnsafeCode::hookAccess);
    AccessChecks checks = new AccessChecks(context, nativeBlocks);
    LongBinaryOperator read = checks::read;
    LongBinaryOperator write = checks::write;
    context.watchArming(
        () -> {
          context.classes().bridge().onRead(context.isTracking() ? read : null);
          context.classes().bridge().onWrite(context.isTracking() ? write : null);
        });
  }
}

package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.AccessChecks;
import dev.memwake.agent.allocation.GuardedAllocations;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.UnsafeCode;
import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;

/**
 * Reads, writes and frees through {@code sun.misc.Unsafe}, so that a bad one is caught at its line.
 */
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
    LongPredicate free = new Free(context, nativeBlocks.guarded());
    context.watchArming(
        () -> {
          context.classes().bridge().onFreeByProgram(free);
          context.classes().bridge().onRead(context.isTracking() ? read : null);
          context.classes().bridge().onWrite(context.isTracking() ? write : null);
        });
  }

  /** Not a lambda, which would add a frame to every walk of the stack. */
  private record Free(SourceContext context, GuardedAllocations allocations)
      implements LongPredicate {
    @Override
    public boolean test(long address) {
      return allocations.free(context, address, null);
    }
  }
}

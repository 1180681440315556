package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.GuardedAllocations;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.allocation.Reallocations;
import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.Task;
import dev.memwake.agent.weave.BridgeFields;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.UnsafeCode;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.verdict.Shortages;
import java.util.Optional;
import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;

/** The JDK's internal {@code Unsafe}, which also serves {@code sun.misc.Unsafe}. */
public final class UnsafeSource implements Source {
  private final NativeBlocks nativeBlocks;

  public UnsafeSource(NativeBlocks nativeBlocks) {
    this.nativeBlocks = nativeBlocks;
  }

  @Override
  public String name() {
    return "unsafe";
  }

  @Override
  public void install(SourceContext context) {
    context
        .classes()
        .hook(
            "jdk.internal.misc.Unsafe",
            type -> {
              Point failure = new Point.New("OutOfMemoryError");
              type.at(failure, "allocateMemory(J)J", Gate.ARMED, call -> failed(context, call, 0));
              type.at(
                  failure, "reallocateMemory(JJ)J", Gate.ARMED, call -> failed(context, call, 1));
              UnsafeCode.hookAllocation(type);
            });
    context
        .classes()
        .tagCalls(
            (type, method) ->
                type.endsWith(".misc.Unsafe")
                    && (method.endsWith("allocateMemory") || method.equals("freeMemory")));
    BridgeFields bridge = context.classes().bridge();
    Hooks hooks = new Hooks(context, nativeBlocks.guarded(), nativeBlocks.reallocations());
    context.watchArming(
        () -> {
          // These two go in first and stay for ever, since the JDK cannot free a guarded block.
          bridge.onFree(hooks);
          bridge.onReallocate(hooks);
          bridge.onAllocate(context.isTracking() ? hooks : null);
        });
  }

  @Override
  public Optional<SelfTestCase> selfTest(SourceContext context) {
    return Optional.of(new SelfTestCase(SelfTestCase.ALWAYS, UnsafeSource::allocateOneByte));
  }

  private static void failed(SourceContext context, Call call, int sizeArgument) {
    context.failures().reportShortage(Shortages.Limit.SYSTEM, call.longArgument(sizeArgument));
  }

  private static Task allocateOneByte() throws Throwable {
    long address = (long) UnsafeAccess.method("allocateMemory", long.class, long.class).invoke(1L);
    return () -> UnsafeAccess.method("freeMemory", void.class, long.class).invoke(address);
  }

  /** Not lambdas, each of which would add a frame to every walk of the stack. */
  private record Hooks(
      SourceContext context, GuardedAllocations allocations, Reallocations reallocations)
      implements LongUnaryOperator, LongBinaryOperator, LongPredicate {
    @Override
    public long applyAsLong(long bytes) {
      return allocations.allocate(context, bytes);
    }

    @Override
    public long applyAsLong(long address, long bytes) {
      return reallocations.reallocate(context, address, bytes);
    }

    @Override
    public boolean test(long address) {
      return allocations.freeForOwner(context, address);
    }
  }
}

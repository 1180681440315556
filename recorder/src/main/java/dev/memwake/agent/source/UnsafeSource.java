package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.GuardedAllocations;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.BridgeFields;
import dev.memwake.agent.weave.UnsafeCode;
import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;

/** The JDK's internal {@code Unsafe}, which also serves {@code sun.misc.Unsafe}. */
final class UnsafeSource implements Source {
  @Override
  public String name() {
    return "unsafe";
  }

  @Override
  public void install(Channel channel) {
    channel.hook("jdk.internal.misc.Unsafe", UnsafeCode::hookAllocation);
    BridgeFields bridge = channel.bridge();
    Hooks hooks = new Hooks(channel, channel.allocations());
    channel.watchArming(
        () -> {
          // These two go in first and stay for ever, since the JDK cannot free a guarded block.
          bridge.onFree(hooks);
          bridge.onReallocate(hooks);
          bridge.onAllocate(channel.isTracking() ? hooks : null);
        });
  }

  /** Not lambdas, each of which would add a frame to every walk of the stack. */
  private record Hooks(Channel channel, GuardedAllocations allocations)
      implements LongUnaryOperator, LongBinaryOperator, LongPredicate {
    @Override
    public long applyAsLong(long bytes) {
      return allocations.allocate(channel, bytes);
    }

    @Override
    public long applyAsLong(long address, long bytes) {
      return allocations.reallocate(channel, address, bytes);
    }

    @Override
    public boolean test(long address) {
      return allocations.free(channel, address, null);
    }
  }
}

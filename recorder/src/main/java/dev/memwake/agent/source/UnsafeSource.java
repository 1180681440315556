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
    GuardedAllocations allocations = channel.allocations();
    LongUnaryOperator allocate = bytes -> allocations.allocate(channel, bytes);
    LongPredicate free = address -> allocations.free(channel, address);
    LongBinaryOperator reallocate = (old, bytes) -> allocations.reallocate(channel, old, bytes);
    channel.watchArming(
        () -> {
          // These two go in first and stay for ever, since the JDK cannot free a guarded block.
          bridge.onFree(free);
          bridge.onReallocate(reallocate);
          bridge.onAllocate(channel.isTracking() ? allocate : null);
        });
  }
}

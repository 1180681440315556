package dev.memwake.agent.track;

import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.ledger.Nature;
import org.jspecify.annotations.Nullable;

/**
 * What the program asked a JDK class for. The class pads and rounds the size on its way to {@code
 * Unsafe}, and the guard must sit at the size that was asked for.
 */
final class Request {
  final Channel channel;
  final Nature nature;
  final long size;
  private final int switches;

  boolean reachedUnsafe;
  @Nullable GuardedBlock block;

  Request(Channel channel, Nature nature, long size) {
    this.channel = channel;
    this.nature = nature;
    this.size = size;
    this.switches = channel.switches();
  }

  /** Whether the JDK served it without {@code Unsafe}, whose hook was in place all along. */
  boolean bypassedUnsafe() {
    return !reachedUnsafe
        && channel.isTracking()
        && switches % 2 == 0
        && switches == channel.switches();
  }
}

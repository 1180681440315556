package dev.memwake.agent.runtime;

import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import org.jspecify.annotations.Nullable;

/**
 * What the program asked a JDK class for. The class pads and rounds the size on its way to {@code
 * Unsafe}, and the guard must sit at the size that was asked for.
 */
final class Request {
  final SourceContext context;
  final BlockType blockType;
  final long size;
  private final int switches;

  boolean reachedUnsafe;
  @Nullable Entry block;

  Request(SourceContext context, BlockType blockType, long size) {
    this.context = context;
    this.blockType = blockType;
    this.size = size;
    this.switches = context.switches();
  }

  /** Whether the JDK served it without {@code Unsafe}, whose hook was in place all along. */
  boolean bypassedUnsafe() {
    return !reachedUnsafe
        && context.isTracking()
        && switches % 2 == 0
        && switches == context.switches();
  }
}

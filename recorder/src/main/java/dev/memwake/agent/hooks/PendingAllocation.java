package dev.memwake.agent.hooks;

import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import org.jspecify.annotations.Nullable;

/**
 * What the program asked a JDK class for. The class pads and rounds the size on its way to {@code
 * Unsafe}, and the guard must sit at the size that was asked for.
 */
public final class PendingAllocation {
  public final SourceContext context;
  public final BlockType blockType;
  public final long size;
  private final int switches;

  public boolean reachedUnsafe;
  public @Nullable Entry block;

  public PendingAllocation(SourceContext context, BlockType blockType, long size) {
    this.context = context;
    this.blockType = blockType;
    this.size = size;
    this.switches = context.tracking.switches();
  }

  /** Whether the JDK served it without {@code Unsafe}, whose hook was in place all along. */
  public boolean bypassedUnsafe() {
    return !reachedUnsafe
        && context.isTracking()
        && switches % 2 == 0
        && switches == context.tracking.switches();
  }
}

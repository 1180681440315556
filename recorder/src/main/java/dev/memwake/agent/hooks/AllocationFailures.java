package dev.memwake.agent.hooks;

import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.scope.Scopes;
import dev.memwake.internal.verdict.Shortages;

/** One source's allocations that fail: for want of memory, or since a test of error paths asks. */
public final class AllocationFailures {
  private final SourceContext context;
  private final Scopes scopes;

  AllocationFailures(SourceContext context) {
    this.context = context;
    this.scopes = context.recorder().scopes();
  }

  /** Records an allocation that has failed, unless a test made it fail. */
  public void reportShortage(Shortages.Limit limit, long wanted) {
    if (context.isTracking() && !context.thread().selfTesting && !scopes.isRefusing()) {
      context.tracking.shortages.report(limit, context.source(), wanted);
    }
  }

  /**
   * Whether a test wants this allocation to fail. Ask once, from inside an advice and before
   * anything is allocated, then fail as the source does when it has no memory.
   */
  public boolean refuses(BlockType blockType) {
    return mayRefuse() && scopes.refuses(blockType);
  }

  /** Whether a test of error paths is running, and the allocation is not the agent's own. */
  public boolean mayRefuse() {
    return scopes.mayRefuse() && context.isTracking() && !context.thread().isReentered();
  }

  /** Lets a test fail a method that allocates. The advice is how that method really fails. */
  public void letFail(Target type, String signature, BlockType blockType, Advice failure) {
    type.before(
        signature,
        Gate.TESTING,
        call -> {
          if (refuses(blockType)) {
            failure.run(call);
          }
        });
  }
}

package dev.memwake.agent.hooks;

import dev.memwake.agent.weave.StackRoom;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import org.jspecify.annotations.Nullable;

/** Decides which of one source's new blocks are tracked, and notes their births. */
public final class Births {
  private final SourceContext context;
  private final Tracking tracking;

  Births(SourceContext context) {
    this.context = context;
    this.tracking = context.tracking;
  }

  /** Whether only some blocks are tracked. Their memory is then never moved, guarded or held. */
  public boolean isSampling() {
    return tracking.isSampling();
  }

  /** The number of blocks that a new one stands for, or zero if it is not to be tracked. */
  public float pick(long size) {
    return pick(null, size);
  }

  /** The same, with one answer for an object however often it is offered. */
  float pick(@Nullable Object object, long size) {
    if (!context.isTracking()) {
      return 0;
    }
    ThreadState thread = tracking.thread();
    return thread.isReentered() ? 0 : weigh(thread, object, size);
  }

  /** Like {@link #pick}, for a hook that checks by itself that it is armed and not re-entered. */
  public float weigh(ThreadState thread, long size) {
    return weigh(thread, null, size);
  }

  private float weigh(ThreadState thread, @Nullable Object object, long size) {
    if (thread.selfTesting) {
      return 1;
    }
    float weight = 1;
    if (!tracking.isTesting()) {
      weight = object == null ? thread.sampler.weigh(size) : thread.sampler.weigh(object, size);
    }
    // Here already, so that no stack is walked for a block that has no room.
    return weight > 0 && tracking.budget.isFull() ? 0 : weight;
  }

  /**
   * Notes the birth of a block, from inside an advice. Returns null if it is not to be tracked: the
   * agent is idle or full, the sampler passed it over, or it is the agent's own.
   */
  public @Nullable Birth birth(BlockType blockType, long size) {
    float weight = pick(size);
    return weight == 0
        ? null
        : birth(blockType, size, weight, context.stacks().atBirth(tracking.thread(), size));
  }

  /** Notes the birth of a block that has been picked. Returns null if the ledger is full. */
  public @Nullable Birth birth(BlockType blockType, long size, float weight, Stack stack) {
    Ledger ledger = context.ledger();
    ThreadState thread = tracking.thread();
    if (thread.selfTesting) {
      return ledger.birth(blockType, size, 1, false, Stack.SELF_TEST);
    }
    if (tracking.budget.isFull()) {
      return null;
    }
    Birth birth = ledger.birth(blockType, size, weight, weight != 1 || isSampling(), stack);
    tracking.budget.count(birth);
    Origin origin = birth.origin();
    // One block alone needs no such note: what its thread is doing explains it.
    if (origin.liveCount() > 0
        && origin.ownership() != Ownership.LIBRARY
        && stack.traits().own()
        && thread.isDueToNoteVariables(origin)) {
      StackRoom.require();
      tracking.recorder.verdicts().locals().note(origin, birth.thread());
    }
    return birth;
  }
}

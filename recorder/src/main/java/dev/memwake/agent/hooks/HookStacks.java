package dev.memwake.agent.hooks;

import dev.memwake.internal.hot.HotLines;
import dev.memwake.internal.hot.TaggedCall;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the stack that a hook records. A cold block gets whole stacks. A hot one gets only the
 * line of the {@linkplain CallTags tagged call} that its thread is in, which needs no walk.
 */
public final class HookStacks {
  private final String source;
  private final Tracking tracking;
  private final Stacks stacks;
  private final HotLines lines;

  HookStacks(String source, Tracking tracking) {
    this.source = source;
    this.tracking = tracking;
    this.stacks = tracking.recorder.ledger().stacks();
    this.lines = tracking.recorder.ledger().hotLines();
  }

  /** Says whose code each frame is. A source adds its library's frames. */
  public FrameRules rules() {
    return stacks.rules();
  }

  /** The stack of a block that is being born. At a hot line it may lack its callers. */
  public Stack atBirth(ThreadState thread, long size) {
    TaggedCall call = tracking.tags.callOf(thread.callTag, source);
    if (needsWholeStacks(thread)) {
      Stack whole = walk(call);
      thread.initializing = whole.traits().initializer();
      return whole;
    }
    return call == null ? lines.forNextBlock(stacks.capture(), size) : call.atBirth(size);
  }

  /** Where a block is being retained, touched or released. */
  public Trace atUse(Entry block) {
    Trace at = unlessCostly(block);
    return isTaken(at) ? at : Trace.onThisThread(stacks.capture());
  }

  /**
   * A free by another thread gets a stack, which shows where blocks that can leak are handed to.
   */
  public Trace atFree(Entry block) {
    boolean handedOver = !block.isFromThisThread() && block.origin().ownership() != Ownership.GC;
    return handedOver ? atUse(block) : unlessCostly(block);
  }

  /** Like {@link #atUse}, but with no frames if the block is hot and the call has no tag. */
  public Trace unlessCostly(Entry block) {
    TaggedCall call =
        tracking.tags.callOf(tracking.thread().callTag, block.origin().blockType().source());
    if (block.isHot()) {
      return Trace.onThisThread(call == null ? Stack.NOT_TAKEN : call.atLaterStep());
    }
    return Trace.onThisThread(walk(call));
  }

  public static boolean isTaken(Trace at) {
    return at.stack() != Stack.NOT_TAKEN;
  }

  private Stack walk(@Nullable TaggedCall call) {
    Stack whole = stacks.capture();
    return call == null ? whole : call.learn(whole);
  }

  /** A checked test's blocks do, and so do a static initializer's. */
  private boolean needsWholeStacks(ThreadState thread) {
    // A library's static initializer has no mark, but as a rule follows the loading of a class.
    int loads = tracking.weaver.loads();
    if (thread.loadsSeen != loads) {
      thread.loadsSeen = loads;
      thread.initializing = true;
    }
    return tracking.isTesting() || thread.initializing;
  }
}

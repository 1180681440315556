package dev.memwake.agent.source.netty;

import dev.memwake.agent.hooks.HookStacks;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Trace;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows the count of a tracked buffer. A fault is recorded before Netty throws its own exception,
 * so it does not matter who catches that.
 */
final class RefCounts {
  private final SourceContext context;
  private final Ledger ledger;
  private final Buffers buffers;
  private final BufferQuarantine quarantine;

  RefCounts(SourceContext context, Buffers buffers, BufferQuarantine quarantine) {
    this.context = context;
    this.ledger = context.ledger();
    this.buffers = buffers;
    this.quarantine = quarantine;
  }

  void retaining(Object buffer, long increment) throws Throwable {
    BufferClass type = buffers.classOf(buffer);
    BufferState state = type.stateOf(buffer);
    int count = type.count(buffer);
    if (count == 0) {
      refused(buffer);
    } else if (state != null && increment > 0) {
      BufferEntry entry = state.entry();
      // With none of the program's code at its birth, the code that retains it may be its site.
      Trace at =
          entry.origin().stack().traits().own() || !entry.origin().stack().wasWalked()
              ? context.stacks().unlessCostly(entry)
              : context.stacks().atUse(entry);
      if (HookStacks.isTaken(at)) {
        entry.operations().counted(action("retain", type, state), (int) (count + increment), at);
      }
    }
  }

  void releasing(Object buffer, long decrement) throws Throwable {
    BufferClass type = buffers.classOf(buffer);
    BufferState state = type.stateOf(buffer);
    if (state == null || decrement <= 0) {
      return;
    }
    int left = (int) (type.count(buffer) - decrement);
    if (left < 0) {
      overReleased(state, ledger.here());
      return;
    }
    Trace at = context.stacks().unlessCostly(state.entry());
    state.release = at;
    // A slice's last release goes on to what it was cut from, and is a step there.
    if (HookStacks.isTaken(at) && (left > 0 || !(state.isSlice() || state.entry().isHot()))) {
      state.entry().operations().counted(action("release", type, state), left, at);
    }
    if (left == 0 && !state.isSlice() && state.entry().isListed()) {
      state.memory = lastView(type, buffer);
    }
  }

  /** Two threads released the last reference at once, and this one lost. */
  void releaseThrew(Object buffer) throws Throwable {
    BufferClass type = buffers.classOf(buffer);
    BufferState state = type.stateOf(buffer);
    // On the thread that won, the exception is a component's or a parent's.
    if (state != null
        && !state.overReleased
        && state.endedBy != Thread.currentThread()
        && type.count(buffer) == 0) {
      overReleased(state, ledger.here());
    }
  }

  /** The count has reached zero. The call is the one that would now deallocate the buffer. */
  void ended(Call call) throws Throwable {
    Object buffer = call.self();
    BufferClass type = buffers.classOf(buffer);
    BufferState state = type.stateOf(buffer);
    if (state == null) {
      // An attach has just ended.
      return;
    }
    state.endedBy = Thread.currentThread();
    type.stopRecycling(buffer);
    BufferEntry entry = state.entry();
    if (state.isSlice() || !entry.isListed()) {
      entry.origin().countRelease();
      return;
    }
    ByteBuffer memory = state.memory;
    state.memory = null;
    Trace at = Objects.requireNonNullElseGet(state.release, ledger::here);
    // An attach may have measured an earlier life of this pooled object.
    if (memory == null
        || memory.capacity() != type.capacity(buffer)
        || memory.capacity() < entry.size()
        || !quarantine.hasRoomFor(type, memory)) {
      ledger.release(entry, at);
      return;
    }
    PoisonedBuffer poisoned = new PoisonedBuffer(context, type, type.detach(buffer), entry, memory);
    // At once, so that no failure below can have the memory given back twice.
    call.returnInstead(true);
    // Before the release, so that the buffer's test knows to check it.
    if (entry.origin().test() != null) {
      entry.poisoned = new WeakReference<>(poisoned);
    }
    ledger.release(entry, at);
    quarantine.admit(type, poisoned);
  }

  void touched(Object buffer, @Nullable Object hint) throws Throwable {
    BufferState state = context.isTracking() ? buffers.liveStateBehind(buffer) : null;
    Trace at = state == null ? null : context.stacks().unlessCostly(state.entry());
    if (state != null && at != null && HookStacks.isTaken(at)) {
      state.entry().operations().touched(hint == null ? null : Hints.textOf(hint), at);
    }
  }

  /** Netty is about to refuse a call, since the buffer is released. */
  void refused(@Nullable Object buffer) throws Throwable {
    BufferState state = context.thread().isReentered() ? null : buffers.stateBehind(buffer);
    if (buffer != null && state != null) {
      Trace at = ledger.here();
      String method = NettyFrames.calledMethod(at.stack());
      Evidence call = Evidence.Call.on(buffer, buffer.getClass().getName(), method);
      context.report(
          new Fault(Kind.ZOMBIE_CALL, Cause.CALL, state.entry(), state.released(), at, call));
    }
  }

  private void overReleased(BufferState state, Trace at) {
    state.overReleased = true;
    BufferEntry entry = state.entry();
    if (state.endedBy == null && entry.isListed()) {
      ledger.noteRefusedRelease(entry);
    }
    context.report(
        new Fault(Kind.DOUBLE_FREE, Cause.RELEASE, entry, state.released(), at, Evidence.NONE));
  }

  private static @Nullable ByteBuffer lastView(BufferClass type, Object buffer) throws Throwable {
    try {
      return type.view(buffer);
    } catch (RuntimeException releasedMeanwhile) {
      // Another thread took the same last reference. One of the two releases is about to fail.
      return null;
    }
  }

  private static String action(String verb, BufferClass type, BufferState state) {
    if (state.isSlice()) {
      return verb + " of a slice";
    }
    return !state.entry().isListed() && type.is("CompositeByteBuf")
        ? verb + " of a composite"
        : verb;
  }
}

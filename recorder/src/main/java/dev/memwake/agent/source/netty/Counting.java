package dev.memwake.agent.source.netty;

import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows the count of a tagged buffer. A fault is recorded before Netty throws its own exception,
 * so it does not matter who catches that.
 */
final class Counting {
  private final SourceContext context;
  private final Ledger ledger;
  private final Buffers buffers;
  private final BufferQuarantine quarantine;

  Counting(SourceContext context, Buffers buffers, BufferQuarantine quarantine) {
    this.context = context;
    this.ledger = context.ledger();
    this.buffers = buffers;
    this.quarantine = quarantine;
  }

  void retaining(Object buffer, long increment) throws Throwable {
    BufferClass type = buffers.classOf(buffer);
    Tag tag = type.tagOf(buffer);
    int count = type.count(buffer);
    if (count == 0) {
      refused(buffer);
    } else if (tag != null && increment > 0) {
      BufferEntry entry = tag.entry();
      // With none of the program's code at its birth, the code that retains it may be its site.
      Trace at =
          entry.origin().stack().traits().own()
              ? context.taggedStepOf(entry)
              : context.stepOf(entry);
      if (at != null) {
        entry.steps().counted(action("retain", type, tag), (int) (count + increment), at);
      }
    }
  }

  void releasing(Object buffer, long decrement) throws Throwable {
    BufferClass type = buffers.classOf(buffer);
    Tag tag = type.tagOf(buffer);
    if (tag == null || decrement <= 0) {
      return;
    }
    int left = (int) (type.count(buffer) - decrement);
    if (left < 0) {
      overReleased(tag, here());
      return;
    }
    Trace at = context.taggedStepOf(tag.entry());
    tag.release = at == null ? Trace.onThisThread(Stack.NOT_TAKEN) : at;
    // A slice's last release goes on to what it was cut from, and is a step there.
    if (at != null && (left > 0 || !(tag.isSlice() || tag.entry().isHot()))) {
      tag.entry().steps().counted(action("release", type, tag), left, at);
    }
    if (left == 0 && !tag.isSlice() && tag.entry().isListed()) {
      tag.memory = lastView(type, buffer);
    }
  }

  /** Two threads released the last reference at once, and this one lost. */
  void releaseThrew(Object buffer) throws Throwable {
    BufferClass type = buffers.classOf(buffer);
    Tag tag = type.tagOf(buffer);
    // On the thread that won, the exception is a component's or a parent's.
    if (tag != null
        && !tag.overReleased
        && tag.endedBy != Thread.currentThread()
        && type.count(buffer) == 0) {
      overReleased(tag, here());
    }
  }

  /** The count has reached zero. The call is the one that would now deallocate the buffer. */
  void ended(Call call) throws Throwable {
    Object buffer = call.self();
    BufferClass type = buffers.classOf(buffer);
    Tag tag = type.tagOf(buffer);
    if (tag == null) {
      // An attach has just ended.
      return;
    }
    tag.endedBy = Thread.currentThread();
    type.stopRecycling(buffer);
    BufferEntry entry = tag.entry();
    if (tag.isSlice() || !entry.isListed()) {
      entry.origin().stack().heat().countRelease();
      return;
    }
    ByteBuffer memory = tag.memory;
    tag.memory = null;
    Trace at = Objects.requireNonNullElseGet(tag.release, this::here);
    if (memory == null
        || memory.capacity() != type.capacity(buffer)
        || !quarantine.hasRoomFor(type, memory)) {
      ledger.release(entry, at);
      return;
    }
    PoisonedBuffer inmate = new PoisonedBuffer(context, type, type.detach(buffer), entry, memory);
    // At once, so that no failure below can have the memory given back twice.
    call.returnInstead(true);
    // Before the release, so that the buffer's test knows to check it.
    entry.poisoned = new WeakReference<>(inmate);
    ledger.release(entry, at);
    quarantine.admit(type, inmate);
  }

  void touched(Object buffer, @Nullable Object hint) throws Throwable {
    Tag tag = context.isTracking() ? buffers.liveTagBehind(buffer) : null;
    Trace at = tag == null ? null : context.taggedStepOf(tag.entry());
    if (tag != null && at != null) {
      tag.entry().steps().touched(hint == null ? null : Hints.textOf(hint), at);
    }
  }

  /** Netty is about to refuse a call, since the buffer is released. */
  void refused(@Nullable Object buffer) throws Throwable {
    Tag tag = context.thread().isReentered() ? null : buffers.tagBehind(buffer);
    if (buffer != null && tag != null) {
      Trace at = here();
      String method = NettyFrames.calledMethod(at.stack());
      Evidence call = Evidence.Call.on(buffer, buffer.getClass().getName(), method);
      context.report(
          new Fault(Kind.ZOMBIE_CALL, Cause.CALL, tag.entry(), tag.released(), at, call));
    }
  }

  private void overReleased(Tag tag, Trace at) {
    tag.overReleased = true;
    BufferEntry entry = tag.entry();
    if (tag.endedBy == null && entry.isListed()) {
      ledger.excuse(entry);
    }
    context.report(
        new Fault(Kind.DOUBLE_FREE, Cause.RELEASE, entry, tag.released(), at, Evidence.NONE));
  }

  private Trace here() {
    return ledger.here();
  }

  private static @Nullable ByteBuffer lastView(BufferClass type, Object buffer) throws Throwable {
    try {
      return type.view(buffer);
    } catch (RuntimeException releasedMeanwhile) {
      // Another thread took the same last reference. One of the two releases is about to fail.
      return null;
    }
  }

  private static String action(String verb, BufferClass type, Tag tag) {
    if (tag.isSlice()) {
      return verb + " of a slice";
    }
    return !tag.entry().isListed() && type.is("CompositeByteBuf") ? verb + " of a composite" : verb;
  }
}

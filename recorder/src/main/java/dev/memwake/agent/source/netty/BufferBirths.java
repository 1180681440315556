package dev.memwake.agent.source.netty;

import dev.memwake.agent.attach.EarlierBlocks;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.source.netty.BufferClass.Memory;
import dev.memwake.agent.weave.Call;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fate;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Tracks buffers as they are made. Only those with memory of their own are blocks that can leak.
 */
final class BufferBirths {
  private static final BlockType ANY_BUFFER =
      BlockType.object(NettySource.NAME, Object.class, Ownership.PROGRAM);

  private final SourceContext context;
  private final Ledger ledger;
  private final Buffers buffers;
  private final BufferQuarantine quarantine;

  private final boolean sampling;

  /**
   * A program's own allocator may only pass requests on, and would get two draws of the sampler.
   */
  private final ClassValue<Boolean> isNettysAllocator =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return type.getName().matches(".*\\.buffer\\.(Pooled|Unpooled|Adaptive)ByteBufAllocator")
              || (type.getSuperclass() != null && get(type.getSuperclass()));
        }
      };

  BufferBirths(
      SourceContext context, Buffers buffers, BufferQuarantine quarantine, boolean sampling) {
    this.context = context;
    this.ledger = context.ledger();
    this.buffers = buffers;
    this.quarantine = quarantine;

    this.sampling = sampling;
  }

  /** Before an allocator makes a buffer. One that can hold nothing needs no memory. */
  void failIfRefused(Call call) {
    if (call.longArgument(1) > 0
        && isNettysAllocator.get(call.self().getClass())
        && context.failures().refuses(ANY_BUFFER)) {
      call.throwInstead(
          new OutOfMemoryError(
              "failed to allocate " + call.longArgument(0) + " byte(s) for a buffer"));
    }
  }

  /** After an allocator has made a buffer that the sampler is about to pick. */
  void allocated(Call call) throws Throwable {
    long size = call.longArgument(0);
    float weight = context.births().pick(size);
    if (weight > 0 && isNettysAllocator.get(call.self().getClass())) {
      Object buffer = buffers.counterOf(call.result());
      if (buffer != null) {
        begin(buffer, size, weight, buffers.classOf(buffer).memory() != Memory.NONE);
      }
      quarantine.makeRoom(0);
    }
  }

  /** After an array or a {@code ByteBuffer} has been wrapped. It stays its owner's to free. */
  void madeWithoutMemory(@Nullable Object wrapper) throws Throwable {
    Object buffer = context.births().pick(1) > 0 ? buffers.counterOf(wrapper) : null;
    if (buffer != null) {
      begin(buffer, buffers.classOf(buffer).capacity(buffer), 1, false);
    }
  }

  void composed(Object composite) throws Throwable {
    if (context.births().pick(1) > 0 && buffers.classOf(composite).keepsCount()) {
      begin(composite, Entry.UNKNOWN_SIZE, 1, false);
    }
  }

  /**
   * After a buffer has been put in a composite, which is then followed even if it was not picked.
   */
  void joined(Object composite, @Nullable Object component) throws Throwable {
    BufferState part = context.isTracking() ? buffers.stateBehind(component) : null;
    if (part != null) {
      begin(composite, Entry.UNKNOWN_SIZE, 1, false);
      BufferState whole = buffers.stateBehind(composite);
      if (whole != null) {
        part.entry().join(whole.entry());
      }
    }
  }

  /** After a pooled buffer has made a retained slice or duplicate, which has its own count. */
  void sliced(Call call) throws Throwable {
    BufferState whole = context.isTracking() ? buffers.stateBehind(call.argument(0)) : null;
    if (whole != null) {
      buffers.classOf(call.self()).setState(call.self(), new BufferState(whole));
    }
  }

  void madeUnreleasable(Object wrapper) throws Throwable {
    BufferState state = context.isTracking() ? buffers.stateBehind(wrapper) : null;
    if (state != null && state.entry().isListed()) {
      ledger.settle(state.entry(), Fate.UNRELEASABLE);
    }
  }

  /** The block ends and one of the new size begins, so the sampler draws again. */
  void resized(Object buffer) throws Throwable {
    if (!context.isTracking()) {
      return;
    }
    BufferClass type = buffers.classOf(buffer);
    BufferState state = type.stateOf(buffer);
    int size = type.capacity(buffer);
    if (state == null) {
      // Otherwise a small buffer that grew large would seldom be seen.
      float weight = sampling && type.isAllocatorsOwn() ? context.births().pick(size) : 0;
      if (weight > 0) {
        begin(buffer, size, weight, true);
      }
    } else if (state.entry().isListed() && state.entry().size() != size) {
      resize(buffer, state, size);
    }
  }

  /** Tracks a buffer from before an attach, while the program may be using it. */
  void found(EarlierBlocks.Owner owner) throws Throwable {
    Object buffer = owner.object;
    BufferClass type = buffers.classOf(buffer);
    // One that is found inside a pool is a chunk, or is Arrow's to report.
    if (!type.isAllocatorsOwn() || isCapacity(owner) || type.count(buffer) == 0) {
      return;
    }
    // It may have been handed out again just now, or have the state of an earlier attach.
    BufferState known = type.stateOf(buffer);
    if (known != null && known.entry().isCounted()) {
      return;
    }
    BufferEntry entry = new BufferEntry(owner.birth(type.blockType(), type.capacity(buffer)), true);
    track(entry, buffer, type, known);
    VarHandle.fullFence();
    if (type.count(buffer) == 0) {
      // Its last release came before it was tracked.
      ledger.writeOff(entry);
    }
  }

  /**
   * Goes by the last field, since a path may lead through a pool to the buffers that it has lent.
   */
  private static boolean isCapacity(EarlierBlocks.Owner owner) {
    return owner.inPool
        && (owner.path.stream().anyMatch(field -> field.contains("apache.arrow.memory."))
            || owner.path.get(owner.path.size() - 1).matches(".*\\.(delegate|rootParent)"));
  }

  private void resize(Object buffer, BufferState state, int size) throws Throwable {
    BufferEntry before = state.entry();
    // One that is permanent, or a leak already, must not be forgotten and then found anew.
    float weight = before.origin().needsRelease() ? context.births().pick(size) : before.weight();
    ledger.writeOff(before);
    if (weight == 0) {
      buffers.classOf(buffer).setState(buffer, null);
    } else {
      state.resize(new BufferEntry(ledger.rebirth(before, size, weight), before));
      admit(state.entry(), buffer);
    }
  }

  private void begin(Object buffer, long size, float weight, boolean listed) throws Throwable {
    BufferClass type = buffers.classOf(buffer);
    if (type.stateOf(buffer) != null) {
      return;
    }
    Birth birth =
        context
            .births()
            .birth(
                type.blockType(), size, weight, context.stacks().atBirth(context.thread(), size));
    // Another library may build its own blocks on Netty's, and then it is that one's to report.
    if (birth != null && birth.origin().ownership() != Ownership.LIBRARY) {
      track(new BufferEntry(birth, listed), buffer, type, null);
    }
  }

  /** An attach may find a pooled buffer just as it is handed out again. Only one entry stays. */
  private void track(
      BufferEntry entry, Object buffer, BufferClass type, @Nullable BufferState before)
      throws Throwable {
    if (entry.isListed()) {
      admit(entry, buffer);
    }
    if (!type.replaceState(buffer, before, new BufferState(entry))) {
      ledger.writeOff(entry);
    }
  }

  private void admit(BufferEntry entry, Object buffer) {
    ledger.admit(entry);
    ledger.watch(entry, buffer);
  }
}

package dev.memwake.agent.source.netty;

import dev.memwake.agent.allocation.DirectLimit;
import dev.memwake.agent.allocation.PoolQuarantines;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.internal.heap.BlockIndex;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.jfr.Exit;
import dev.memwake.internal.ledger.Quarantine;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the memory of released buffers back from their pools. It is apart from the recorder's own
 * quarantine, which evicts wherever memory is freed: a buffer may go back only where Netty holds no
 * lock. Each copy of Netty holds its own, so that it can be unloaded with them.
 */
final class BufferQuarantine {
  private static final int MOST_BUFFERS = 4096;
  private static final int SHARE_OF_SETTING = 4;
  private static final int SHARE_OF_LIMIT = 64;

  private final SourceContext context;
  private final PoolQuarantines pooled;
  private final long budget;
  private final DirectLimit jdk;
  private final List<Reference<Held>> all = new CopyOnWriteArrayList<>();
  private final ClassValue<Held> byCopy =
      new ClassValue<>() {
        @Override
        protected Held computeValue(Class<?> copy) {
          Held held = new Held(new Quarantine(budget, MOST_BUFFERS));
          all.removeIf(known -> known.refersTo(null));
          all.add(new WeakReference<>(held));
          return held;
        }
      };
  private final boolean heapIsRoomy;
  private volatile boolean occupied;

  private static final class Held {
    final Quarantine buffers;
    final BlockIndex<BufferEntry> byAddress = new BlockIndex<>();
    volatile @Nullable DirectLimit ownLimit;

    Held(Quarantine buffers) {
      this.buffers = buffers;
    }
  }

  BufferQuarantine(SourceContext context, PoolQuarantines pooled) {
    this.pooled = pooled;
    this.jdk = DirectLimit.ofJdk();
    long heap = Runtime.getRuntime().maxMemory();
    this.budget =
        Math.min(
            context.recorder().settings().quarantine() / SHARE_OF_SETTING,
            Math.min(heap, jdk.most()) / SHARE_OF_LIMIT);
    this.context = context;

    this.heapIsRoomy = heap >= 4 * DirectLimit.LEAST_HEADROOM;

    context.recorder().link().ifPresent(link -> link.atRecordingEnd(this::checkAll));
    context.watchArming(this::drainIfIdle);
    pooled.findWith(this::find);
  }

  boolean hasRoomFor(BufferClass type, ByteBuffer memory) throws Throwable {
    Held held = byCopy.get(type.copy());
    if (held.ownLimit == null && type.ownLimit() != null) {
      held.ownLimit = type.ownLimit();
    }
    return context.isTracking()
        && type.canBeQuarantined()
        && memory.capacity() > 0
        && memory.capacity() <= budget
        && (memory.isDirect() ? !isTight(memory.capacity()) : heapIsRoomy);
  }

  /** Call it from inside an advice. */
  void admit(BufferClass type, PoisonedBuffer buffer) throws Throwable {
    Held held = byCopy.get(type.copy());
    buffer.listIn(held.byAddress, pooled);
    context.thread().asTheProgram(() -> held.buffers.admit(buffer, buffer.size()));
    if (!occupied) {
      occupied = true;
    }
  }

  /** Gives everything back if this many more bytes would bring direct memory near a limit. */
  void makeRoom(long bytes) {
    if (occupied && isTight(bytes)) {
      drain();
    }
  }

  /** Gives everything back, unless the caller is a pool. Call it from inside an advice. */
  void drain() {
    if (occupied
        && !context.thread().isReentered()
        && !NettyFrames.isInsidePool(context.ledger().stacks().walkAfresh())) {
      try {
        // A virtual thread that waited for a pool's lock while pinned could keep its holder
        // waiting.
        context.thread().asTheProgram(this::flush);
      } catch (Throwable e) {
        throw UnsafeAccess.unchecked(e);
      }
    }
  }

  private @Nullable BufferEntry find(long address) {
    for (Reference<Held> known : all) {
      Held held = known.get();
      BufferEntry memory = held == null ? null : held.byAddress.find(address);
      if (memory != null) {
        return memory;
      }
    }
    return null;
  }

  private void flush() {
    occupied = false;
    forEachCopy(held -> held.buffers.flush());
  }

  private boolean isTight(long bytes) {
    for (Reference<Held> known : all) {
      Held held = known.get();
      DirectLimit limit = held == null ? null : held.ownLimit;
      if (limit != null && limit.isTight(bytes)) {
        return true;
      }
    }
    return jdk.isTight(bytes);
  }

  private void checkAll() {
    forEachCopy(held -> held.buffers.blocks().forEach(each -> ((PoisonedBuffer) each).check()));
  }

  private void forEachCopy(Consumer<Held> action) {
    all.forEach(known -> Optional.ofNullable(known.get()).ifPresent(action));
  }

  /** On a thread of its own, since this one holds Flight Recorder's lock and a pool may want it. */
  private void drainIfIdle() {
    if (occupied && !context.isTracking() && !Exit.hasBegun()) {
      Thread drainer = new Thread(this::flush, "Memwake Netty drain");
      drainer.setDaemon(true);
      drainer.start();
    }
  }
}

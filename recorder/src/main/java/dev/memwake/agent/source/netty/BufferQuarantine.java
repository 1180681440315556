package dev.memwake.agent.source.netty;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.ThreadState;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.ledger.Quarantine;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/**
 * Holds the memory of released buffers back from their pools. It is apart from the recorder's own
 * quarantine, which evicts wherever memory is freed: a buffer may go back only where Netty holds no
 * lock.
 */
final class BufferQuarantine {
  private static final int MOST_BUFFERS = 4096;
  private static final int SHARE_OF_SETTING = 4;
  private static final int SHARE_OF_LIMIT = 64;

  private final Channel channel;
  private final Quarantine held;
  private final Set<DirectLimit> limits = new CopyOnWriteArraySet<>();
  private final boolean heapIsRoomy;
  private volatile boolean occupied;

  BufferQuarantine(Channel channel) {
    DirectLimit jdk = DirectLimit.ofJdk(channel.lookup());
    long heap = Runtime.getRuntime().maxMemory();
    long budget =
        Math.min(
            channel.recorder().settings().quarantine() / SHARE_OF_SETTING,
            Math.min(heap, jdk.most()) / SHARE_OF_LIMIT);
    this.channel = channel;
    this.held = new Quarantine(budget, MOST_BUFFERS);
    this.heapIsRoomy = heap >= 4 * DirectLimit.LEAST_HEADROOM;
    limits.add(jdk);
    channel.allocations().whenRoomIsNeeded(this::makeRoom);
    channel.recorder().link().ifPresent(link -> link.atRecordingEnd(this::checkAll));
    channel.watchArming(this::drainIfIdle);
  }

  boolean hasRoomFor(BufferClass type, ByteBuffer memory) {
    DirectLimit own = type.ownLimit();
    if (own != null && !limits.contains(own)) {
      limits.add(own);
    }
    return channel.isTracking()
        && memory.capacity() > 0
        && memory.capacity() <= held.budget()
        && (memory.isDirect() ? !isTight(memory.capacity()) : heapIsRoomy);
  }

  /** Call it from inside an advice. */
  void admit(PoisonedBuffer buffer) {
    unpinned(() -> held.admit(buffer, buffer.size()));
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
        && !channel.thread().isReentered()
        && !NettyFrames.isInsidePool(channel.ledger().stacks().capture())) {
      unpinned(this::flush);
    }
  }

  private void flush() {
    occupied = false;
    held.flush();
  }

  private boolean isTight(long bytes) {
    for (DirectLimit limit : limits) {
      if (limit.isTight(bytes)) {
        return true;
      }
    }
    return false;
  }

  /** A virtual thread that waited for a pool's lock while pinned could keep its holder waiting. */
  private void unpinned(Runnable eviction) {
    ThreadState thread = channel.thread();
    thread.leave();
    try {
      eviction.run();
    } finally {
      thread.enter();
    }
  }

  private void checkAll() {
    for (Quarantine.Inmate inmate : held.inmates()) {
      ((PoisonedBuffer) inmate).check();
    }
  }

  /** On a thread of its own, since this one holds Flight Recorder's lock and a pool may want it. */
  private void drainIfIdle() {
    if (occupied && !channel.isTracking() && !FlightRecorderLink.isExiting()) {
      Thread drainer = new Thread(this::flush, "Memwake Netty drain");
      drainer.setDaemon(true);
      drainer.start();
    }
  }
}

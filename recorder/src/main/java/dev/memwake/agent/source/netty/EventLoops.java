package dev.memwake.agent.source.netty;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.Search;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Standing;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A server that is still running at exit has buffers in flight and buffers that its open channels
 * hold. It would release both, so neither is a leak.
 */
final class EventLoops {
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int MOST_PAUSES = 10;

  private final Channel channel;
  private final Ledger ledger;
  private final Buffers buffers;
  private final NettyFrames frames;
  private final List<WeakReference<ExecutorService>> loops = new ArrayList<>();
  private int pruneAt = 16;
  private volatile boolean exiting;

  EventLoops(Channel channel, Buffers buffers, NettyFrames frames) {
    this.channel = channel;
    this.ledger = channel.ledger();
    this.buffers = buffers;
    this.frames = frames;
    ledger.exit().beforeCollection(this::excuseBuffersInUse);
    ledger.scopes().addService(this::buffersInUse);
  }

  /** Constructors call each other, so a loop may come several times. */
  synchronized void add(Object loop) {
    if (loops.size() >= pruneAt) {
      loops.removeIf(known -> known.refersTo(null));
      pruneAt = 2 * loops.size() + 16;
    }
    loops.add(new WeakReference<>((ExecutorService) loop));
  }

  /**
   * A loop that is shut down with no quiet period can stop before it closes its channels. Their
   * handlers then never hear of it, which is not the program's fault.
   */
  void stopping(Object loop) throws Throwable {
    if (channel.isTracking() && suspects() > 0) {
      Holdings holdings = new Holdings(channel.lookup(), buffers, frames);
      holdings
          .of(holdings.openChannelsOf(loop))
          .forEach(entry -> ledger.move(entry, Standing.IN_USE));
    }
  }

  /** Whether the verdicts have begun. A buffer born now has had no time to be released. */
  boolean isExiting() {
    return exiting;
  }

  private void excuseBuffersInUse() {
    exiting = true;
    List<ExecutorService> running = running();
    if (!running.isEmpty() && suspects() > 0) {
      Search.runApart(channel, () -> excuseHoldingsOf(running));
    }
  }

  /** A buffer on its way through a pipeline is on a thread's stack, where no search can find it. */
  private void excuseHoldingsOf(List<ExecutorService> running) throws Throwable {
    long suspects = suspects();
    for (int pause = 0; pause < MOST_PAUSES && suspects > 0; pause++) {
      long before = suspects;
      LockSupport.parkNanos(PAUSE);
      for (BufferEntry entry : new Holdings(channel.lookup(), buffers, frames).of(running)) {
        ledger.move(entry, Standing.IN_USE);
      }
      suspects = suspects();
      if (suspects == before) {
        break;
      }
    }
  }

  private List<BufferEntry> buffersInUse() {
    try {
      return new Holdings(channel.lookup(), buffers, frames).of(running());
    } catch (Throwable failure) {
      channel.contain(failure);
      return List.of();
    }
  }

  private synchronized List<ExecutorService> running() {
    List<ExecutorService> running = new ArrayList<>();
    for (WeakReference<ExecutorService> known : loops) {
      ExecutorService loop = known.get();
      if (loop != null && !loop.isTerminated()) {
        running.add(loop);
      }
    }
    return running;
  }

  private long suspects() {
    long count = 0;
    for (Origin origin : ledger.origins().all()) {
      if (origin.nature().source().equals(NettySource.NAME) && origin.standing().needsRelease()) {
        count += origin.liveEntries().size();
      }
    }
    return count;
  }
}

package dev.memwake.agent.track;

import dev.memwake.agent.weave.Privileges;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Nature;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** What all sources share: whether the agent is armed, and whether the ledger has room. */
public final class Tracking {
  /** Counting live blocks reads every thread's counter, so it is done only this often. */
  private static final int BIRTHS_PER_COUNT = 64;

  final Recorder recorder;
  final Weaver weaver;
  final Privileges privileges;
  final ForeignHeap foreignHeap;
  final GuardedAllocations allocations;

  private final Ledger ledger;
  private final boolean sampling;
  private final ThreadLocal<ThreadState> threads = ThreadLocal.withInitial(this::newThreadState);
  private final List<Runnable> watchers = new CopyOnWriteArrayList<>();

  private volatile @Nullable Pinning pinning;
  private volatile boolean armed;
  private volatile boolean full;

  public Tracking(Recorder recorder, Weaver weaver, Privileges privileges) {
    this.recorder = recorder;
    this.weaver = weaver;
    this.privileges = privileges;
    this.ledger = recorder.ledger();
    this.sampling = recorder.settings().sample() > 0;
    this.foreignHeap = new ForeignHeap(recorder);
    this.allocations = new GuardedAllocations(recorder, foreignHeap);
  }

  /** Installs a source, or switches it off if it does not fit this JVM. */
  public void install(Source source) {
    Channel channel = new Channel(source.name(), this);
    try {
      source.install(channel);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      channel.switchOff(e.toString());
    }
  }

  /** Starts or stops tracking new blocks. Those tracked already are followed to their end. */
  public synchronized void arm(boolean on) {
    if (armed != on) {
      armed = on;
      weaver.bridge().onDue(on ? this::isDue : null);
      watchers.forEach(Runnable::run);
    }
  }

  boolean isArmed() {
    return armed;
  }

  void watchArming(Runnable watcher) {
    watchers.add(watcher);
  }

  ThreadState thread() {
    return threads.get();
  }

  /** Notes the birth of a block that has been picked. Returns null if the ledger is full. */
  @Nullable Birth birth(Nature nature, long size, float weight) {
    return birth(nature, size, weight, null);
  }

  /** The same, for a caller that may have the stack already. */
  @Nullable Birth birth(Nature nature, long size, float weight, @Nullable Stack known) {
    if (full && !hasRoom()) {
      ledger.openGap(
          new Gap(
              "ledger-full",
              "More than "
                  + recorder.settings().blocks()
                  + " blocks were live at once, and the rest were not tracked. Give the JVM a"
                  + " larger heap, raise blocks=, or use sample=512k."));
      return null;
    }
    Stack stack = known != null ? known : ledger.stacks().capture();
    Birth birth = ledger.birth(nature, size, weight, sampling, stack);
    if (full || birth.id() % BIRTHS_PER_COUNT == 0) {
      full = !hasRoom();
    }
    return birth;
  }

  private boolean isDue(long size) {
    return !sampling || thread().sampler.isDue(size);
  }

  private boolean hasRoom() {
    return ledger.liveEntries() < recorder.settings().blocks();
  }

  private ThreadState newThreadState() {
    long interval = recorder.settings().sample();
    if (!Pinning.isNeededBy(Thread.currentThread())) {
      return new ThreadState(interval, Pinning.NONE);
    }
    Pinning known = pinning;
    if (known == null) {
      known = Pinning.ofContinuations(privileges.lookup());
      pinning = known;
    }
    return new ThreadState(interval, known);
  }
}

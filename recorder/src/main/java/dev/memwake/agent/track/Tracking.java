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
import java.util.concurrent.atomic.AtomicInteger;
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
  private final AtomicInteger switches = new AtomicInteger();

  private volatile @Nullable Pinning pinning;
  private volatile boolean armed;
  private volatile boolean full;
  private boolean recording;

  /** Not volatile: it is written before the fields by which a hook learns that it is armed. */
  private boolean testing;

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
    if (recording != on) {
      recording = on;
      rearm();
    }
  }

  /** Tests need no recording, and their verdicts need every block, whatever {@code sample} says. */
  public synchronized void armForTests(boolean on) {
    if (testing != on) {
      testing = on;
      weaver.bridge().setTesting(on);
      rearm();
    }
  }

  private void rearm() {
    switches.incrementAndGet();
    // These go in first and stay for ever, since blocks outlive their recordings.
    weaver.startCues();
    weaver.bridge().onHeld(this::isHeld);
    armed = recording || testing;
    weaver.bridge().onDue(armed ? this::isDue : null);
    watchers.forEach(Runnable::run);
    switches.incrementAndGet();
  }

  /** Changes whenever hooks are switched on or off, and is odd while that is under way. */
  int switches() {
    return switches.get();
  }

  /** Returns the number of blocks that this one stands for, or zero if it is not picked. */
  float weigh(ThreadState thread, long size) {
    return testing ? 1 : thread.sampler.weigh(size);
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
  @Nullable Birth birth(Nature nature, long size, float weight, Stack stack) {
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
    boolean estimated = weight != 1 || (sampling && !testing);
    Birth birth = ledger.birth(nature, size, weight, estimated, stack);
    if (full || birth.id() % BIRTHS_PER_COUNT == 0) {
      full = !hasRoom();
    }
    return birth;
  }

  private boolean isDue(long size) {
    return !sampling || testing || thread().sampler.isDue(size);
  }

  private boolean isHeld(long address) {
    return foreignHeap.find(address) != null || recorder.heap().find(address) != null;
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

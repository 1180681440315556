package dev.memwake.agent.runtime;

import dev.memwake.agent.weave.Privileges;
import dev.memwake.agent.weave.TagCode;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.verdict.Shortages;
import dev.memwake.internal.verdict.Verdicts;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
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
  final Reallocations reallocations;
  final EndingThreads endingThreads;
  final UnmappedRanges unmapped;
  final Shortages shortages;
  final SelfTest selfTest;
  final CallTags tags;
  private final HeapBudget budget;
  private final EarlierBlocks earlierBlocks;
  private final List<Runnable> whenForgetting = new CopyOnWriteArrayList<>();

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

  public Tracking(Recorder recorder, Weaver weaver, Privileges privileges, Verdicts.Heap heap) {
    this.recorder = recorder;
    this.weaver = weaver;
    this.privileges = privileges;
    this.ledger = recorder.ledger();
    this.sampling = recorder.settings().sample() > 0;
    this.unmapped = new UnmappedRanges(recorder.heap().watched());
    this.foreignHeap = new ForeignHeap(recorder);
    this.allocations = new GuardedAllocations(recorder, foreignHeap);
    this.reallocations = new Reallocations(recorder, foreignHeap, allocations);
    this.endingThreads = new EndingThreads(recorder);
    this.shortages = new Shortages(ledger, recorder.verdicts());
    this.selfTest = new SelfTest(heap);
    this.tags = new CallTags(ledger.stacks());
    this.budget = new HeapBudget(recorder.settings().blocks());
    this.earlierBlocks = new EarlierBlocks(recorder, heap, this::isArmed, this::hasRoom);
    recorder.link().ifPresent(link -> link.beforeVerdicts(selfTest::run));
    recorder.link().ifPresent(link -> link.eachSecond(budget::measureFree));
  }

  /** Installs a source, or switches it off if it does not fit this JVM. */
  public void install(Source source) {
    SourceContext context = new SourceContext(source.name(), this);
    try {
      source.install(context);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      context.switchOff(e.toString());
    }
  }

  /** Has the program's calls of allocators tagged as their classes load. */
  public void tagCalls() {
    if (ledger.stacks().isSparing()) {
      tags.weaveWith(weaver);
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
      if (!on) {
        selfTest.run();
      }
      testing = on;
      weaver.bridge().setTesting(on);
      rearm();
    }
  }

  public EarlierBlocks earlierBlocks() {
    return earlierBlocks;
  }

  /** Empties the ledger after an attach, unless tests are relying on it. */
  public synchronized void forgetAll() {
    if (!armed) {
      whenForgetting.forEach(Runnable::run);
      ledger.origins().liveEntries(origin -> true).forEach(ledger::forget);
    }
  }

  void whenForgetting(Runnable step) {
    whenForgetting.add(step);
  }

  private void rearm() {
    switches.incrementAndGet();
    // These go in first and stay for ever, since blocks outlive their recordings.
    weaver.startGates();
    weaver.bridge().onHeld(this::isHeld);
    weaver.bridge().onTag(this::tag);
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
    if (thread.selfTesting) {
      return 1;
    }
    float weight = testing ? 1 : thread.sampler.weigh(size);
    // Here already, so that no stack is walked for a block that has no room.
    return weight > 0 && isFull() ? 0 : weight;
  }

  /** Whether blocks must be left as the system gives them, as they are in production. */
  boolean isSampling() {
    return sampling && !testing;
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

  /** Whether the thread's blocks may go without whole stacks. A checked test's never do. */
  boolean maySpareStacks(ThreadState thread) {
    // A library's static initializer has no mark, but as a rule follows the loading of a class.
    int loads = weaver.loads();
    if (thread.loadsSeen != loads) {
      thread.loadsSeen = loads;
      thread.initializing = true;
    }
    return !testing && !thread.initializing;
  }

  private void tag(int tag) {
    try {
      ThreadState thread = thread();
      if (tag == TagCode.INITIALIZING) {
        thread.initializing = true;
      }
      thread.tag = Math.max(tag, TagCode.NO_TAG);
    } catch (RuntimeException | Error noState) {
      // With no state the thread has no tag, and its stack is walked.
    }
  }

  /** Notes the birth of a block that has been picked. Returns null if the ledger is full. */
  @Nullable Birth birth(BlockType blockType, long size, float weight, Stack stack) {
    ThreadState thread = thread();
    if (thread.selfTesting) {
      return ledger.birth(blockType, size, 1, false, Stack.SELF_TEST);
    }
    if (isFull()) {
      return null;
    }
    Birth birth = ledger.birth(blockType, size, weight, weight != 1 || isSampling(), stack);
    if (birth.id() % BIRTHS_PER_COUNT == 0) {
      full = !hasRoom();
    }
    Origin origin = birth.origin();
    // One block alone needs no such note: what its thread is doing explains it.
    if (origin.seemsOccupied()
        && origin.ownership() != Ownership.LIBRARY
        && stack.traits().own()
        && thread.isDueToNoteVariables(origin)) {
      recorder.verdicts().locals().note(origin, birth.thread());
    }
    return birth;
  }

  private boolean isFull() {
    if (full && ThreadLocalRandom.current().nextInt(BIRTHS_PER_COUNT) == 0) {
      full = !hasRoom();
    }
    if (full) {
      ledger.openGap(
          new Gap(
              "ledger-full",
              "The ledger was full with "
                  + ledger.liveEntries()
                  + " live blocks, and the rest were not tracked. Give the JVM a larger heap, set"
                  + " blocks=, or use sample=512k."));
    }
    return full;
  }

  private boolean isDue(long size) {
    return !sampling || testing || thread().sampler.isDue(size);
  }

  private boolean isHeld(long address) {
    return foreignHeap.find(address) != null
        || recorder.heap().find(address) != null
        || unmapped.had(address);
  }

  private boolean hasRoom() {
    return budget.hasRoomBeside(ledger.liveEntries());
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

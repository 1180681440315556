package dev.memwake.agent.hooks;

import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.search.SearchContext;
import dev.memwake.internal.verdict.Shortages;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** What all sources share: whether the agent is armed, and whether the ledger has room. */
public final class Tracking {
  final Recorder recorder;
  final Weaver weaver;
  final Shortages shortages;
  final CallTags tags;
  final HeapBudget budget;
  private final EndingThreads endingThreads;
  private final SelfTest selfTest;
  private final LongPredicate isHeld;
  private final boolean sampling;
  private final ThreadLocal<ThreadState> threads = ThreadLocal.withInitial(this::newThreadState);
  private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
  private final AtomicInteger switches = new AtomicInteger();

  private volatile @Nullable Pinning pinning;
  private volatile boolean armed;
  private boolean recording;

  /** Not volatile: it is written before the fields by which a hook learns that it is armed. */
  private boolean testing;

  /** The predicate says whether an address is that of a tracked block. */
  public Tracking(
      Recorder recorder, Weaver weaver, SearchContext.Classes classes, LongPredicate isHeld) {
    Ledger ledger = recorder.ledger();
    this.recorder = recorder;
    this.weaver = weaver;
    this.isHeld = isHeld;
    this.sampling = recorder.settings().sample() > 0;
    this.endingThreads = new EndingThreads(recorder);
    this.shortages = new Shortages(ledger, recorder.verdicts());
    this.selfTest = new SelfTest(classes);
    this.tags = new CallTags(ledger.stacks(), ledger.hotLines());
    this.budget = new HeapBudget(ledger, recorder.settings().blocks());
    recorder.link().ifPresent(link -> link.beforeVerdicts(selfTest::run));
    recorder.link().ifPresent(link -> link.eachSecond(budget::measureFree));
  }

  /** Installs a source, or switches it off if it does not fit this JVM. */
  public void install(Source source) {
    SourceContext context = new SourceContext(source.name(), this);
    try {
      source.install(context);
      source.selfTest(context).ifPresent(test -> selfTest.add(context, test));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      context.switchOff(e.toString());
    }
  }

  /** Has the calls of allocators tagged as their classes load. */
  public void tagCalls() {
    if (recorder.ledger().hotLines().isEnabled()) {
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

  /** Runs the action unless a recording or a test has the agent armed, which none can meanwhile. */
  public synchronized void ifIdle(Runnable action) {
    if (!armed) {
      action.run();
    }
  }

  /** For a thread of the agent's own: what the JDK allocates for it is not the program's. */
  public void ignoreThisThread() {
    thread().enter();
  }

  /** Whether the ledger may take another block. */
  public boolean hasRoom() {
    return budget.hasRoom();
  }

  public EndingThreads endingThreads() {
    return endingThreads;
  }

  boolean isTesting() {
    return testing;
  }

  private void rearm() {
    switches.incrementAndGet();
    // These go in first and stay for ever, since blocks outlive their recordings.
    weaver.startGates();
    weaver.bridge().onGuarded(address -> recorder.heap().find(address) != null);
    weaver.bridge().onHeld(isHeld);
    weaver.bridge().onTag(this::setCallTag);
    armed = recording || testing;
    weaver.bridge().onDue(armed ? this::isDue : null);
    watchers.forEach(Runnable::run);
    switches.incrementAndGet();
  }

  /** Changes whenever hooks are switched on or off, and is odd while that is under way. */
  int switches() {
    return switches.get();
  }

  /** Whether blocks must be left as the system gives them, as they are in production. */
  boolean isSampling() {
    return sampling && !testing;
  }

  public boolean isArmed() {
    return armed;
  }

  void watchArming(Runnable watcher) {
    watchers.add(watcher);
  }

  ThreadState thread() {
    return threads.get();
  }

  private void setCallTag(int tag) {
    try {
      thread().noteTag(tag);
    } catch (RuntimeException | Error noState) {
      // With no state the thread has no tag, and its stack is walked.
    }
  }

  private boolean isDue(long size) {
    return !sampling || testing || thread().sampler.isDue(size);
  }

  private ThreadState newThreadState() {
    long interval = recorder.settings().sample();
    if (!Pinning.isNeededBy(Thread.currentThread())) {
      return new ThreadState(interval, Pinning.NONE);
    }
    Pinning known = pinning;
    if (known == null) {
      known = Pinning.ofContinuations();
      pinning = known;
    }
    return new ThreadState(interval, known);
  }
}

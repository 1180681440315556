package dev.memwake.agent.runtime;

import dev.memwake.MemoryError;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.BridgeFields;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.OnError;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.TaggedCall;
import dev.memwake.internal.verdict.Shortages;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One source's way to the rest of the agent. It also keeps the source's failures from the program:
 * a source that fails is switched off, and the recording shows the gap.
 */
public final class SourceContext implements Weaver.Client {
  // Loaded here and now, since a failure may come when the heap has no room to load a class.
  private static final Class<MemoryError> ASKED_FOR = MemoryError.class;
  private static final Class<VirtualMachineError> EXHAUSTION = VirtualMachineError.class;

  private final String source;
  private final Tracking tracking;
  private final Set<String> optional = ConcurrentHashMap.newKeySet();
  private volatile boolean switchedOff;

  SourceContext(String source, Tracking tracking) {
    this.source = source;
    this.tracking = tracking;
  }

  /** Asks for hooks in the class with this name. */
  public void hook(String className, Consumer<Target> hooks) {
    hookEach(className::equals, hooks);
  }

  /** The same, for a source that finds out by itself whether they are there when it needs them. */
  public void hookIfPossible(String className, Consumer<Target> hooks) {
    optional.add(className);
    hook(className, hooks);
  }

  /** Asks for hooks in each class whose name is wanted. Neither function may load a class. */
  public void hookEach(Predicate<String> className, Consumer<Target> hooks) {
    tracking.weaver.plan(this, className, hooks);
  }

  /**
   * Names the methods, by class and name, through which a program takes or releases this source's
   * blocks. Its calls of them need no walk of the stack once they are hot.
   */
  public void tagCalls(BiPredicate<String, String> method) {
    tracking.tags.add(source, method);
  }

  /** Asks again for the hooks of classes that are loaded. It stops the JVM for a moment. */
  public void hookAgain(List<Class<?>> classes) {
    tracking.weaver.retransform(classes);
  }

  int switches() {
    return tracking.switches();
  }

  public String source() {
    return source;
  }

  public Recorder recorder() {
    return tracking.recorder;
  }

  public Ledger ledger() {
    return tracking.recorder.ledger();
  }

  public FrameRules frameRules() {
    return ledger().stacks().rules();
  }

  /** Reaches every member of every class. It must never be handed to the application. */
  public MethodHandles.Lookup lookup() {
    return tracking.privileges.lookup();
  }

  public BridgeFields bridge() {
    return tracking.weaver.bridge();
  }

  public GuardedAllocations allocations() {
    return tracking.allocations;
  }

  public Reallocations reallocations() {
    return tracking.reallocations;
  }

  public ForeignHeap foreignHeap() {
    return tracking.foreignHeap;
  }

  public UnmappedRanges unmapped() {
    return tracking.unmapped;
  }

  public EndingThreads endingThreads() {
    return tracking.endingThreads;
  }

  /** Has an attach look for this source's blocks from before it. */
  public void findEarlier(EarlierBlocks.Finder finder) {
    tracking.earlierBlocks().add(this, finder);
  }

  /** Runs a step when an attach has ended, and the ledger is about to forget every block. */
  public void whenForgetting(Runnable step) {
    tracking.whenForgetting(step);
  }

  /** Has the source proved on this JDK, and switched off if that fails. */
  public void proveBy(Proof proof) {
    tracking.selfTest.add(this, proof);
  }

  /** Whether only some blocks are tracked. Their memory is then never moved, guarded or held. */
  public boolean isSampling() {
    return tracking.isSampling();
  }

  /** Records an allocation that has failed, unless a test made it fail. */
  public void reportShortage(Shortages.Limit limit, long wanted) {
    if (isTracking() && !thread().selfTesting && !recorder().scopes().isRefusing()) {
      tracking.shortages.report(limit, source, wanted);
    }
  }

  /** Runs a step as an advice is run, from a hook that is none. */
  void inHook(Task step) {
    try {
      ThreadState thread = thread();
      thread.enter();
      try {
        step.run();
      } finally {
        thread.leave();
      }
    } catch (Throwable failure) {
      contain(failure);
    }
  }

  /** Runs a step from inside an advice as the program would, so that the hooks in it work. */
  public void asTheProgram(Task step) throws Throwable {
    ThreadState thread = thread();
    thread.leave();
    try {
      step.run();
    } finally {
      thread.enter();
    }
  }

  public ThreadState thread() {
    return tracking.thread();
  }

  /** Whether new blocks are wanted. Releases must be followed even when they are not. */
  public boolean isTracking() {
    return tracking.isArmed() && !switchedOff;
  }

  /** Runs the watcher each time a recording or a test run arms or disarms the agent. */
  public void watchArming(Runnable watcher) {
    tracking.watchArming(watcher);
  }

  /**
   * Notes the birth of a block, from inside an advice. Returns null if it is not to be tracked: the
   * agent is idle or full, the sampler passed it over, or it is the agent's own.
   */
  public @Nullable Birth birth(BlockType blockType, long size) {
    float weight = pick(size);
    return weight == 0 ? null : birth(blockType, size, weight, birthStack(thread()));
  }

  /** The stack of a block that is being born. At a hot line it may lack its callers. */
  public Stack birthStack(ThreadState thread) {
    if (!tracking.maySpareStacks(thread)) {
      Stack whole = ledger().stacks().capture();
      thread.initializing = whole.traits().initializer();
      return whole;
    }
    TaggedCall call = tracking.tags.callOf(thread.tag, source);
    return call == null ? ledger().stacks().capture().forNextBlock() : call.atBirth();
  }

  /**
   * Where a later step of a block is being taken. If the step is faulty, it needs a whole stack.
   */
  public Trace stepOf(Entry block) {
    Trace tagged = taggedStepOf(block);
    return tagged == null ? ledger().here() : tagged;
  }

  /**
   * The same for a free, which is not taken if a library makes it of a hot block. A free on another
   * thread always is, since the judge must know where blocks are handed over to.
   */
  Trace freeOf(Entry block) {
    if (block.thread() != Thread.currentThread()) {
      return stepOf(block);
    }
    Trace tagged = taggedStepOf(block);
    return tagged == null ? Trace.onThisThread(Stack.NOT_TAKEN) : tagged;
  }

  /** The same, or null if the block is hot and only a walk could tell. */
  public @Nullable Trace taggedStepOf(Entry block) {
    ThreadState thread = thread();
    TaggedCall call = tracking.tags.callOf(thread.tag, block.origin().blockType().source());
    if (block.isHot()) {
      return call == null ? null : Trace.onThisThread(call.atLaterStep());
    }
    Stack whole = ledger().stacks().capture();
    return Trace.onThisThread(call == null ? whole : call.learn(whole));
  }

  /** The weight of a new block, or zero if it is not to be tracked. */
  public float pick(long size) {
    if (!isTracking()) {
      return 0;
    }
    ThreadState thread = tracking.thread();
    return thread.isReentered() ? 0 : tracking.weigh(thread, size);
  }

  /** Notes the birth of a block that has been picked. Returns null if the ledger is full. */
  public @Nullable Birth birth(BlockType blockType, long size, float weight, Stack stack) {
    return tracking.birth(blockType, size, weight, stack);
  }

  /**
   * Whether a test of error paths wants this allocation to fail. Ask once, from inside an advice
   * and before anything is allocated, then fail as the source does when it has no memory.
   */
  public boolean refuses(BlockType blockType) {
    return mayRefuse() && recorder().scopes().refuses(blockType);
  }

  /** Whether it is worth asking the ledger's scopes if an allocation is to fail. */
  public boolean mayRefuse() {
    return recorder().scopes().mayRefuse() && isTracking() && !thread().isReentered();
  }

  /** Lets a test of error paths fail a method that allocates. The advice is how it really fails. */
  public void letFail(Target type, String signature, BlockType blockType, Advice failure) {
    type.before(
        signature,
        Gate.TESTING,
        call -> {
          if (refuses(blockType)) {
            failure.run(call);
          }
        });
  }

  float weigh(ThreadState thread, long size) {
    return tracking.weigh(thread, size);
  }

  /** Records a fault of the calling program's, then does what {@code onError} asks. */
  public void report(Fault fault) {
    ledger().report(fault);
    recorder().react(List.of(fault), OnError.RECORD);
  }

  /** Stops tracking new blocks from this source, and says so once. */
  public void switchOff(String reason) {
    switchedOff = true;
    String message = "The source '" + source + "' is switched off: " + reason;
    if (ledger().openGap(new Gap("source-off:" + source, message))) {
      System.err.println("memwake: " + message);
    }
  }

  /** Deals with a failure of the agent's own. It throws only what {@code onError} asked for. */
  @Override
  public void contain(@Nullable Throwable failure) {
    if (failure != null && ASKED_FOR.isInstance(failure)) {
      throw (MemoryError) failure;
    }
    try {
      if (failure == null || EXHAUSTION.isInstance(failure)) {
        ledger().noteMissedStep();
      } else {
        switchOff("it failed with " + failure);
      }
    } catch (VirtualMachineError stillExhausted) {
      // There is no room even to note it, and the program must not hear of that either.
    }
  }

  @Override
  public void run(Advice advice, Call call) {
    try {
      ThreadState thread = tracking.thread();
      thread.enter();
      try {
        advice.run(call);
      } finally {
        thread.leave();
      }
    } catch (Throwable failure) {
      contain(failure);
    }
  }

  @Override
  public void hookFailed(String className, Throwable cause) {
    if (optional.contains(className)) {
      return;
    }
    if (cause instanceof Target.TooLate) {
      switchOff(
          cause.getMessage()
              + ", so its native methods cannot be hooked. Start the process with -javaagent.");
      return;
    }
    switchOff(
        cause instanceof Target.Mismatch
            ? "this version is not one that Memwake knows (" + cause.getMessage() + ")"
            : className + " cannot be hooked (" + cause + ")");
  }
}

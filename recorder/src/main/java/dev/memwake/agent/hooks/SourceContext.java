package dev.memwake.agent.hooks;

import dev.memwake.MemoryError;
import dev.memwake.internal.OnError;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One source's way to the rest of the agent. It also keeps the source's failures from the program:
 * a source that fails is switched off, and the recording shows the gap.
 */
public final class SourceContext {
  // Loaded here and now, since a failure may come when the heap has no room to load a class.
  private static final Class<MemoryError> ASKED_FOR = MemoryError.class;
  private static final Class<VirtualMachineError> EXHAUSTION = VirtualMachineError.class;

  final Tracking tracking;
  private final String source;
  private final ClassHooks classes;
  private final Births births;
  private final HookStacks stacks;
  private final AllocationFailures failures;
  private volatile boolean switchedOff;

  SourceContext(String source, Tracking tracking) {
    this.source = source;
    this.tracking = tracking;
    this.classes = new ClassHooks(this);
    this.births = new Births(this);
    this.stacks = new HookStacks(source, tracking);
    this.failures = new AllocationFailures(this);
  }

  public String source() {
    return source;
  }

  public ClassHooks classes() {
    return classes;
  }

  public Births births() {
    return births;
  }

  public HookStacks stacks() {
    return stacks;
  }

  public AllocationFailures failures() {
    return failures;
  }

  public Recorder recorder() {
    return tracking.recorder;
  }

  public Ledger ledger() {
    return tracking.recorder.ledger();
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

  /** Runs a task as an advice is run, from a hook that is none. */
  public void inHook(Task task) {
    try {
      ThreadState thread = thread();
      thread.enter();
      try {
        task.run();
      } finally {
        thread.leave();
      }
    } catch (Throwable failure) {
      contain(failure);
    }
  }

  /** Records a fault of the calling program's, then does what {@code onError} asks. */
  public void report(Fault fault) {
    ledger().findings().report(fault);
    recorder().react(List.of(fault), OnError.RECORD);
  }

  /** Stops tracking new blocks from this source, and says so once. */
  public void switchOff(String reason) {
    switchedOff = true;
    String message = "The source '" + source + "' is switched off: " + reason;
    if (ledger().gaps().open(new Gap("source-off:" + source, message))) {
      System.err.println("memwake: " + message);
    }
  }

  /** Deals with a failure of the agent's own. It throws only what {@code onError} asked for. */
  public void contain(@Nullable Throwable failure) {
    if (failure != null && ASKED_FOR.isInstance(failure)) {
      throw (MemoryError) failure;
    }
    try {
      if (failure == null || EXHAUSTION.isInstance(failure)) {
        ledger().gaps().noteMissedStep();
      } else {
        switchOff("it failed with " + failure);
      }
    } catch (VirtualMachineError stillExhausted) {
      // There is no room even to note it, and the program must not hear of that either.
    }
  }
}

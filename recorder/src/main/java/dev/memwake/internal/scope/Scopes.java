package dev.memwake.internal.scope;

import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.Attribution;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origins;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which scope answers for what a thread does. It is the first of these:
 *
 * <ol>
 *   <li>the scope that the thread has entered;
 *   <li>the scope that is running alone;
 *   <li>a tentative scope, if the thread was started in one that is still open.
 * </ol>
 */
public final class Scopes implements Attribution {
  private final Origins origins;
  private final Stacks stacks;
  private final RunningTests runningTests;
  private final AssertedRefusals assertedRefusals;
  private final List<Scope> running = new ArrayList<>();

  @SuppressWarnings("ThreadLocalUsage") // There is one ledger, and so one of these.
  private final InheritableThreadLocal<@Nullable Tie> ties =
      new InheritableThreadLocal<>() {
        @Override
        protected @Nullable Tie childValue(@Nullable Tie starter) {
          Scope scope = starter == null ? null : starter.scope();
          return scope == null ? null : new Tie(scope, true);
        }
      };

  private Consumer<Boolean> watcher = testing -> {};
  private int runs;
  private volatile boolean testing;
  private volatile @Nullable Scope alone;

  /** Not volatile, since every allocation reads it. A test hands its work to a thread after it. */
  private boolean everRefused;

  /** One thread's link to a scope. Only that thread touches it. */
  private static final class Tie {
    private final Scope to;
    private final boolean inherited;
    private @Nullable Scope tentative;

    Tie(Scope to, boolean inherited) {
      this.to = to;
      this.inherited = inherited;
    }

    @Nullable Scope scope() {
      if (inherited && tentative == null) {
        tentative = to.openFor(Thread.currentThread());
      }
      Scope scope = inherited ? tentative : to;
      return scope != null && scope.isOpen() ? scope : null;
    }
  }

  /** Ends a stay in a scope. */
  public interface Stay extends AutoCloseable {
    @Override
    void close();
  }

  public Scopes(Ledger ledger) {
    this.origins = ledger.origins();
    this.stacks = ledger.stacks();
    this.runningTests = new RunningTests(origins);
    this.assertedRefusals = new AssertedRefusals(ledger.findings()::report);
  }

  public RunningTests runningTests() {
    return runningTests;
  }

  public AssertedRefusals assertedRefusals() {
    return assertedRefusals;
  }

  /** Tells the watcher whether any test run is open, each time that may have changed. */
  public synchronized void watchRuns(Consumer<Boolean> watcher) {
    this.watcher = watcher;
  }

  /** Opens the scope of a whole test run. */
  public synchronized Scope openRun() {
    countRuns(1);
    return new Scope(null, null);
  }

  public synchronized void closeRun(Scope run) {
    close(run);
    countRuns(-1);
  }

  public Scope open(Scope parent) {
    return new Scope(parent, null);
  }

  /** Its empty origins go now, and the others with their last block. */
  public void close(Scope scope) {
    List<Scope> closing = new ArrayList<>(List.of(scope));
    for (int i = 0; i < closing.size(); i++) {
      Scope.Closed closed = closing.get(i).close();
      closed.origins().forEach(origins::dropIfEmpty);
      closing.addAll(closed.threads());
    }
  }

  /** Gives the scope what the calling thread does. */
  public Stay enter(Scope scope) {
    Tie before = ties.get();
    ties.set(new Tie(scope, false));
    return () -> ties.set(before);
  }

  /** Gives the scope what any thread does, unless another says that it runs alone too. */
  public synchronized Stay runAlone(Scope scope) {
    running.add(scope);
    findWhoIsAlone();
    return () -> stopRunning(scope);
  }

  /** Asks about each allocation in the scope whether it is to fail. */
  public Stay refuseWhen(Scope scope, Predicate<Stack> refusals) {
    everRefused = true;
    scope.refusals = refusals;
    return () -> scope.refusals = null;
  }

  /** False for a program that has run no test of error paths. */
  public boolean mayRefuse() {
    return everRefused;
  }

  /** Whether the calling thread runs a test whose allocations are made to fail. */
  public boolean isRefusing() {
    Scope scope = everRefused ? current() : null;
    return scope != null && scope.refusals != null;
  }

  public boolean refuses(BlockType blockType) {
    return everRefused && refuses(stack -> blockType);
  }

  /** Whether the allocation that the calling thread is about to make must fail. Ask only once. */
  public boolean refuses(Function<Stack, BlockType> blockType) {
    Scope scope = everRefused ? current() : null;
    Predicate<Stack> refusals = scope == null ? null : scope.refusals;
    if (refusals == null) {
      return false;
    }
    Stack stack = stacks.capture();
    return blockType.apply(stack).isAskedForAt(stack) && refusals.test(stack);
  }

  @Override
  public boolean isTesting() {
    return testing;
  }

  @Override
  public Attribution.@Nullable Test testFor(Stack birth) {
    Scope scope = current();
    return scope == null ? runningTests.current() : scope.answeringFor(birth);
  }

  /** Damage may come to light after its test, so the block's own scope is asked too. */
  @Override
  public boolean withholds(Fault fault) {
    Scope caller = current();
    Scope born = scopeOf(fault);
    return (caller != null && caller.expectsMisuse(fault))
        || (born != null && !fault.cause().isCaughtInTheAct() && born.expectsMisuse(fault))
        || assertedRefusals.hold(fault);
  }

  private @Nullable Scope current() {
    if (!testing) {
      return null;
    }
    Tie tie = ties.get();
    Scope sole = alone;
    return tie == null || (tie.inherited && sole != null) ? sole : tie.scope();
  }

  /** A misuse is the fault of whoever made it. A leak or damage is that of the block's scope. */
  @Override
  public void blame(Finding finding, Fault fault) {
    if (!testing) {
      return;
    }
    Scope born = scopeOf(fault);
    Scope culprit = born == null ? null : born.nearestOpen();
    if (culprit != null && culprit != born && wasJudged(fault, culprit)) {
      culprit = null;
    }
    Scope caller = current();
    if (caller != null && isCallersFault(fault, caller, born)) {
      culprit = caller;
    }
    if (culprit != null) {
      culprit.noteFault(finding, fault);
    }
  }

  /**
   * A block that its test did not hand on was judged at that test's end. To fail the class when it
   * is collected would depend on the GC, and so would sparing the class for one that it took on.
   */
  private static boolean wasJudged(Fault fault, Scope heir) {
    Entry entry = fault.entry();
    return fault.kind() == Kind.LEAK
        && fault.cause() != Cause.CHECKPOINT
        && (entry == null || !heir.hasInherited(entry.origin()));
  }

  private static @Nullable Scope scopeOf(Fault fault) {
    Entry entry = fault.entry();
    return entry != null && entry.origin().test() instanceof Scope born ? born : null;
  }

  private static boolean isCallersFault(Fault fault, Scope caller, @Nullable Scope born) {
    boolean ownerIsThere = born != null && born.isOpen() && !born.isTentative();
    Trace detected = fault.detected();
    if (detected == null || fault.cause() == Cause.CLEANER) {
      return false;
    }
    if (fault.cause() == Cause.DAMAGE) {
      return !ownerIsThere && detected == fault.released();
    }
    return !ownerIsThere || (fault.kind() != Kind.LEAK && !caller.isTentative());
  }

  private void countRuns(int change) {
    runs += change;
    testing = runs > 0;
    watcher.accept(testing);
  }

  private synchronized void stopRunning(Scope scope) {
    running.remove(scope);
    findWhoIsAlone();
  }

  /** A dynamic test runs inside its factory, and is alone all the same. */
  private void findWhoIsAlone() {
    Scope newest = running.isEmpty() ? null : running.get(running.size() - 1);
    alone = newest != null && running.stream().allMatch(newest::isWithin) ? newest : null;
  }
}

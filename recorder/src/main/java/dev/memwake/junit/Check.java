package dev.memwake.junit;

import dev.memwake.Checkpoint;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import dev.memwake.internal.ledger.Journal;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Scope;
import dev.memwake.internal.ledger.Scopes;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;
import org.junit.jupiter.api.extension.TestInstances;
import org.opentest4j.TestAbortedException;

/**
 * The check of one test or container. Its verdict comes when the context's store closes, since
 * {@code @AutoClose} fields and other extensions free their memory after the last callback. Jupiter
 * then keeps any earlier failure, and adds this one as suppressed.
 */
final class Check implements Stored {
  private static final Scopes.Stay NOWHERE = () -> {};

  private final ExtensionContext context;
  private final @Nullable Check parent;
  private final Run run;
  private final Scopes scopes;
  private final Rules rules;
  private final String name;
  private final Scope scope;
  private final Interludes interludes;

  /** Its own scope, and those in which its test instances were constructed. */
  private final List<Scope> owned = new ArrayList<>();

  /** What its tests left in use, such as the buffers of a channel that the class keeps open. */
  private final Queue<Origin> inherited = new ConcurrentLinkedQueue<>();

  private Scopes.Stay running = NOWHERE;
  private Journal.@Nullable TestSpan test;
  private @Nullable Lent lent;
  private volatile boolean aborted;
  private volatile @Nullable String circumstances;

  private record Lent(TrackingAllocator allocator, Checkpoint start) {}

  private Check(ExtensionContext context) {
    this.parent =
        context.getParent().filter(p -> p != context.getRoot()).map(Check::of).orElse(null);
    this.context = context;
    this.run = Run.of(context);
    this.scopes = run.ledger.scopes();
    this.rules = (parent == null ? run.rules : parent.rules).within(context);
    this.name = nameOf(context, parent);
    this.interludes = new Interludes(scopes.open(parent == null ? run.scope : parent.scope));
    this.scope = scopes.open(interludes.scope());
    interludes.scope().expectLeaks(rules::expectsLeak);
    own(scope);
  }

  static Check of(ExtensionContext context) {
    return Stored.in(context, Check.class, () -> new Check(context));
  }

  /** Runs a test class's constructor, which is in a scope of its own until it is adopted. */
  <T> T construct(Invocation<T> constructor) throws Throwable {
    Scope building = scopes.open(scope);
    try {
      T instance = runIn(building, constructor);
      run.instances.add(instance, building);
      return instance;
    } catch (Throwable failure) {
      run.instances.abandon(building);
      throw failure;
    }
  }

  void adoptInstances() {
    List<Object> instances =
        context.getTestInstances().map(TestInstances::getAllInstances).orElse(List.of());
    run.instances.claim(instances).forEach(this::own);
  }

  void beginClass() {
    running = rules.alone() ? scopes.runAlone(interludes.scope()) : NOWHERE;
  }

  void beginTest() {
    test = run.ledger.beginTest();
    running = rules.alone() ? scopes.runAlone(scope) : NOWHERE;
  }

  /** Runs a method of the user's. With {@code @Timeout}, that may be on another thread. */
  <T> T run(Invocation<T> method) throws Throwable {
    try {
      return runIn(scope, method);
    } catch (TestAbortedException assumption) {
      aborted = true;
      throw assumption;
    }
  }

  synchronized TrackingAllocator allocator() {
    if (lent == null) {
      TrackingAllocator allocator = TrackingAllocator.create();
      lent = new Lent(allocator, allocator.checkpoint());
    }
    return lent.allocator();
  }

  Scopes.Stay refuseWhen(Predicate<Stack> due) {
    return scopes.refuseWhen(scope, due);
  }

  /** Ends the message of a failure with this. */
  void explain(String circumstances) {
    this.circumstances = circumstances;
  }

  @Override
  public void close() {
    running.close();
    Verdict verdict;
    try {
      verdict = judge();
      if (test != null && rules.enabled()) {
        test.end(name, scope.usage(), verdict.isClean());
      }
    } finally {
      owned.forEach(scopes::close);
      scopes.close(interludes.scope());
    }
    if (!verdict.isClean() && context.getExecutionException().filter(verdict::repeats).isEmpty()) {
      throw verdict.toError(circumstances);
    }
  }

  private Verdict judge() {
    if (aborted) {
      // A failed assumption skips the rest of a test, with the releases in it.
      owned.forEach(each -> each.expectLeaks(stack -> true));
    }
    if (rules.enabled()) {
      // A class may free the arguments of one that is nested in it.
      (parent == null ? this : parent).inherited.addAll(interludes.arguments());
      run.leftovers.await(() -> originsOf(withThreads()));
    }
    List<Scope> certain = new ArrayList<>();
    for (Scope each : withThreads()) {
      if (each.isCertain()) {
        each.name(name);
        certain.add(each);
      }
      // Even if it is not checked, or the damage would come to light later and fail its class.
      each.checkForDamage();
      if (each.name() == null) {
        run.strays.addFaultsOf(each);
      }
    }
    Verdict verdict =
        new Verdict(
            fault ->
                run.suppressions.hide(fault)
                    || rules.expects(fault)
                    || interludes.isAnothersLeak(fault),
            test != null || context.getTestMethod().isPresent() ? "the test" : "the class");
    if (rules.enabled()) {
      List<Origin> inUse = run.leftovers.judge(originsOf(certain));
      if (parent != null) {
        parent.inherited.addAll(inUse);
      }
      closeAllocator();
      certain.forEach(verdict::addFaultsOf);
      verdict.addFaultsOf(interludes.scope());
      verdict.limitPeak(scope.usage(), test != null ? rules.maxPeakBytes() : Long.MAX_VALUE);
    }
    return verdict;
  }

  private List<Scope> withThreads() {
    return owned.stream().flatMap(each -> each.withThreads().stream()).toList();
  }

  private List<Origin> originsOf(List<Scope> some) {
    List<Origin> origins = new ArrayList<>(inherited);
    some.forEach(each -> origins.addAll(each.origins()));
    return origins;
  }

  /** This finds the leaks that a shared thread made with it, which no scope could be sure of. */
  private synchronized void closeAllocator() {
    Lent used = lent;
    if (used != null && !aborted) {
      if (!rules.alone()) {
        run.leftovers.awaitWhile(() -> used.start().liveBlocks() > 0);
      }
      Scopes.Stay stay = scopes.enter(scope);
      try (stay) {
        used.allocator().close();
      } catch (MemoryError recorded) {
        // The scope has heard of each fault, and the verdict leaves out those that are suppressed.
      }
    }
  }

  private <T> T runIn(Scope target, Invocation<T> code) throws Throwable {
    Scopes.Stay entered = scopes.enter(target);
    Scopes.Stay alone = rules.alone() && test == null ? scopes.runAlone(target) : NOWHERE;
    try (entered;
        alone) {
      return code.proceed();
    }
  }

  private void own(Scope another) {
    another.name(name);
    another.expectLeaks(rules::expectsLeak);
    owned.add(another);
  }

  private static String nameOf(ExtensionContext context, @Nullable Check parent) {
    // An invocation has its template's element, and a dynamic test has none.
    if (parent != null
        && (context.getElement().isEmpty()
            || Objects.equals(context.getElement(), parent.context.getElement()))) {
      return parent.name + " " + context.getDisplayName();
    }
    String type = context.getRequiredTestClass().getName();
    return context.getTestMethod().map(method -> type + "." + method.getName()).orElse(type);
  }
}

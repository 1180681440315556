package dev.memwake.junit;

import dev.memwake.Checkpoint;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Journal;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.scope.Scope;
import dev.memwake.internal.scope.Scopes;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.verdict.Ruling;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
  private final EngineRun run;
  private final Scopes scopes;
  private final Rules rules;
  private final String name;
  private final Scope scope;
  private final BetweenTests betweenTests;

  /** Its own scope, and those in which its test instances were constructed. */
  private final List<Scope> owned = new ArrayList<>();

  private Scopes.Stay running = NOWHERE;
  private Journal.@Nullable TestSpan test;
  private @Nullable Lent lent;
  private volatile boolean aborted;
  private volatile List<Object> closing = List.of();
  private volatile @Nullable String circumstances;

  private record Lent(TrackingAllocator allocator, Checkpoint start) {}

  private Check(ExtensionContext context) {
    this.parent =
        context.getParent().filter(p -> p != context.getRoot()).map(Check::of).orElse(null);
    this.context = context;
    this.run = EngineRun.of(context);
    this.scopes = Recorder.get().scopes();
    this.rules = (parent == null ? run.rules : parent.rules).within(context);
    this.name = nameOf(context, parent);
    this.betweenTests = new BetweenTests(scopes.open(parent == null ? run.scope : parent.scope));
    this.scope = scopes.open(betweenTests.scope());
    betweenTests.scope().expectLeaks(rules::expectsLeak);
    own(scope);
    if (!rules.enabled()) {
      scope.giveInitializersTo(null);
    } else if (context.getElement().orElse(null) instanceof Class) {
      scope.giveInitializersTo(scope);
    }
    context
        .getTestClass()
        .map(Class::getName)
        .ifPresent(run.ledger.stacks().rules().ownCode()::addTestClass);
  }

  static Check of(ExtensionContext context) {
    return Stored.in(context, Check.class, () -> new Check(context));
  }

  /** Runs a test class's constructor, which is in a scope of its own until it is adopted. */
  <T> T construct(Invocation<T> constructor) throws Throwable {
    Scope building = scopes.open(scope);
    building.expectMisuse(rules::expectsMisuse);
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
    running = rules.alone() ? scopes.runAlone(betweenTests.scope()) : NOWHERE;
  }

  void beginTest() {
    test = run.ledger.beginTest();
    running = rules.alone() ? scopes.runAlone(scope) : NOWHERE;
  }

  /** Runs a method of the user's. With {@code @Timeout}, that may be on another thread. */
  <T> T run(Invocation<T> method) throws Throwable {
    try {
      return runIn(scope, method);
    } catch (Throwable thrown) {
      aborted |= isAssumption(thrown);
      throw thrown;
    }
  }

  /** Jupiter also takes JUnit 4's assumptions, which it knows by name. */
  static boolean isAssumption(Throwable thrown) {
    for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals("org.junit.internal.AssumptionViolatedException")) {
        return true;
      }
    }
    return thrown instanceof TestAbortedException;
  }

  /**
   * From 5.13 Jupiter closes these after the verdict. What they hold is judged with the template.
   */
  void noteArguments(List<Object> arguments) {
    closing = arguments.stream().filter(AutoCloseable.class::isInstance).toList();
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
    Failures verdict;
    try {
      verdict = judge();
      if (test != null && rules.enabled()) {
        test.end(name, scope.usage(), verdict.isClean());
      }
    } finally {
      owned.forEach(scopes::close);
      scopes.close(betweenTests.scope());
    }
    run.summary.add(name, verdict.sites());
    if (!verdict.isClean() && context.getExecutionException().filter(verdict::repeats).isEmpty()) {
      throw verdict.toError(circumstances);
    }
  }

  private Failures judge() {
    aborted |= context.getExecutionException().filter(Check::isAssumption).isPresent();
    if (aborted) {
      // A failed assumption skips the rest of a test, with the releases in it.
      owned.forEach(each -> each.expectLeaks(stack -> true));
    }
    List<Ruling> rulings = List.of();
    if (rules.enabled()) {
      // A class may free the arguments of one that is nested in it.
      (parent == null ? this : parent).scope.inherit(betweenTests.arguments());
      rulings = run.leftovers.judge(() -> originsOf(withThreads()), partsOfTest(), closing);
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
    Failures verdict =
        new Failures(
            fault ->
                run.suppressions.hide(fault)
                    || rules.expects(fault)
                    || betweenTests.isAnothersLeak(fault),
            test != null || context.getTestMethod().isPresent() ? "the test" : "the class");
    if (rules.enabled()) {
      List<Origin> inUse = run.leftovers.record(rulings, originsOf(certain));
      if (parent != null) {
        parent.scope.inherit(inUse);
      }
      closeAllocator();
      certain.forEach(verdict::addFaultsOf);
      verdict.addFaultsOf(betweenTests.scope());
      verdict.limitPeak(scope.usage(), test != null ? rules.maxPeakBytes() : Long.MAX_VALUE);
    }
    return verdict;
  }

  /** Where a test leaves what it forgot to release. */
  private List<Object> partsOfTest() {
    List<Object> parts = new ArrayList<>();
    context.getTestInstances().ifPresent(instances -> parts.addAll(instances.getAllInstances()));
    for (Class<?> type = context.getTestClass().orElse(Object.class);
        type != null && type != Object.class;
        type = type.getSuperclass()) {
      parts.add(type);
    }
    return parts;
  }

  private List<Scope> withThreads() {
    return owned.stream().flatMap(each -> each.withThreads().stream()).toList();
  }

  private List<Origin> originsOf(List<Scope> some) {
    List<Origin> origins = scope.inherited();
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
    another.expectMisuse(rules::expectsMisuse);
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

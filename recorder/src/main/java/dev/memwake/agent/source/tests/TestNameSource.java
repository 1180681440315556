package dev.memwake.agent.source.tests;

import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.scope.RunningTests;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Learns which test is running, so that a finding names it and its project counts as own code. */
public final class TestNameSource implements Source {
  /** TestNG calls each test, and each set-up method, through this. */
  static final String TESTNG_INVOKE = "invokeMethod(Ljava/lang/reflect/Method;Ljava/lang/Object;[";

  /** Before 7.5, and since. */
  static final List<String> TESTNG_INVOKERS =
      List.of(
          "org.testng.internal.MethodInvocationHelper",
          "org.testng.internal.invokers.MethodInvocationHelper");

  /**
   * Where a framework runs a test or a class of tests.
   *
   * @param end null if the test runs inside the method that begins it
   * @param testClass a {@linkplain Getters path} to its name, as {@code testMethod} is
   */
  private record Runner(
      List<String> types,
      String begin,
      @Nullable String end,
      String testClass,
      @Nullable String testMethod) {}

  private static final List<Runner> RUNNERS =
      List.of(
          // Jupiter, and most other engines of the JUnit Platform.
          new Runner(
              List.of("org.junit.platform.engine.support.hierarchical.NodeTestTask"),
              "execute()",
              null,
              "this.testDescriptor.getSource().getClassName()",
              "this.testDescriptor.getSource().getMethodName()"),
          // JUnit 4, which Vintage runs too.
          new Runner(
              List.of("org.junit.runners.ParentRunner"),
              "run(",
              null,
              "this.getTestClass().getJavaClass().getName()",
              null),
          new Runner(
              List.of("org.junit.runner.notification.RunNotifier"),
              "fireTestStarted(",
              "fireTestFinished(",
              "0.getClassName()",
              "0.getMethodName()"),
          new Runner(
              TESTNG_INVOKERS, TESTNG_INVOKE, null, "1.getClass().getName()", "0.getName()"));

  @Override
  public String name() {
    return "test-name";
  }

  @Override
  public void install(SourceContext context) {
    for (Runner runner : RUNNERS) {
      for (String name : runner.types()) {
        context.classes().hookIfPossible(name, type -> hook(type, runner, context));
      }
    }
  }

  private static void hook(Target type, Runner runner, SourceContext context) {
    RunningTests tests = context.recorder().scopes().runningTests();
    Advice begin =
        call -> {
          String name = null;
          if (Getters.follow(call, runner.testClass()) instanceof String testClass) {
            context.stacks().rules().ownCode().addTestClass(testClass);
            String path = runner.testMethod();
            Object method = path == null ? null : Getters.follow(call, path);
            name = method == null ? testClass : testClass + "." + method;
          }
          tests.begin(runner, name);
        };
    Advice end = call -> tests.end(runner);
    type.before(runner.begin(), Gate.OPEN, begin);
    if (runner.end() == null) {
      type.after(runner.begin(), Gate.OPEN, end);
      type.at(Point.THROW, runner.begin(), Gate.OPEN, end);
    } else {
      type.before(runner.end(), Gate.OPEN, end);
    }
  }
}

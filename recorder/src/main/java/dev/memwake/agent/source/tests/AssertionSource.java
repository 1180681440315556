package dev.memwake.agent.source.tests;

import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.OnError;
import dev.memwake.internal.scope.AssertedRefusals;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Learns when a test expects an exception, and which one it gets. */
public final class AssertionSource implements Source {
  /** The methods, by class, that run some code and return what it threw. */
  private static final Map<String, String> CATCHERS =
      Map.of(
          "org.junit.jupiter.api.AssertThrows", "assertThrows(",
          "org.junit.jupiter.api.AssertThrowsExactly", "assertThrowsExactly(",
          "org.junit.Assert", "assertThrows(",
          "org.testng.Assert", "expectThrows(",
          "org.assertj.core.api.ThrowableAssert", "catchThrowable(");

  /**
   * Where a framework calls a test method, whose annotation may ask for an exception.
   *
   * @param testMethod a {@linkplain Getters path} to it
   * @param element the annotation's element that has the exceptions
   */
  private record Invoker(
      List<String> types, String method, String testMethod, String annotation, String element) {}

  private static final List<Invoker> INVOKERS =
      List.of(
          new Invoker(
              List.of("org.junit.runners.model.FrameworkMethod"),
              "invokeExplosively(",
              "this.getMethod()",
              "org.junit.Test",
              "expected()"),
          new Invoker(
              TestNameSource.TESTNG_INVOKERS,
              TestNameSource.TESTNG_INVOKE,
              "0",
              "org.testng.annotations.Test",
              "expectedExceptions()"));

  @Override
  public String name() {
    return "assertion";
  }

  @Override
  public void install(SourceContext context) {
    if (context.recorder().settings().onError() == OnError.ABORT) {
      return; // the fault must be in the recording before the halt
    }
    AssertedRefusals refusals = context.recorder().scopes().assertedRefusals();
    CATCHERS.forEach(
        (name, method) ->
            context.classes().hookIfPossible(name, type -> hook(type, method, refusals)));
    for (Invoker invoker : INVOKERS) {
      for (String name : invoker.types()) {
        context.classes().hookIfPossible(name, type -> hook(type, invoker, refusals));
      }
    }
  }

  private static void hook(Target type, String catcher, AssertedRefusals refusals) {
    type.before(catcher, Gate.OPEN, call -> refusals.begin(true));
    type.after(catcher, Gate.OPEN, call -> refusals.end((Throwable) call.result()));
    type.at(Point.THROW, catcher, Gate.OPEN, call -> refusals.end(null));
  }

  private static void hook(Target type, Invoker invoker, AssertedRefusals refusals) {
    type.before(invoker.method(), Gate.OPEN, call -> refusals.begin(expectsThrow(call, invoker)));
    type.after(invoker.method(), Gate.OPEN, call -> refusals.end(null));
    type.at(
        Point.THROW, invoker.method(), Gate.OPEN, call -> refusals.end((Throwable) call.thrown()));
  }

  private static boolean expectsThrow(Call call, Invoker invoker) throws Throwable {
    if (Getters.follow(call, invoker.testMethod()) instanceof Method test) {
      for (Annotation annotation : test.getAnnotations()) {
        if (annotation.annotationType().getName().equals(invoker.annotation())) {
          return namesAnException(Getters.step(annotation, invoker.element()));
        }
      }
    }
    return false;
  }

  private static boolean namesAnException(@Nullable Object element) {
    return element instanceof Class<?> type
        ? !type.getName().equals("org.junit.Test$None")
        : element instanceof Object[] types && types.length > 0;
  }
}

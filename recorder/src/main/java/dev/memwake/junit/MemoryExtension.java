package dev.memwake.junit;

import dev.memwake.TrackingAllocator;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * The extension behind {@link MemoryChecked}. With {@code
 * junit.jupiter.extensions.autodetection.enabled=true} it checks every test.
 *
 * <p>A parameter of type {@link TrackingAllocator} gets the allocator of its test, or of its class
 * in a constructor, {@code @BeforeAll} or {@code @AfterAll}.
 */
public final class MemoryExtension
    implements BeforeAllCallback,
        BeforeEachCallback,
        ExecutionCondition,
        InvocationInterceptor,
        ParameterResolver {

  /** For Jupiter to call. */
  public MemoryExtension() {}

  /** A store closes its newest values first, so the check gets in before other extensions do. */
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    if (context.getTestClass().isPresent()) {
      try {
        Check.of(context);
      } catch (ExtensionConfigurationException reportedLater) {
        // The next callback throws it again, where Jupiter does not wrap it.
      }
    }
    return ConditionEvaluationResult.enabled("Memwake disables no test");
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    Check check = Check.of(context);
    check.adoptInstances();
    check.beginClass();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Check check = Check.of(context);
    check.adoptInstances();
    check.beginTest();
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TrackingAllocator.class
        && !Templates.supply(parameter, context);
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return Check.of(context).allocator();
  }

  @Override
  public <T> T interceptTestClassConstructor(
      Invocation<T> invocation,
      ReflectiveInvocationContext<Constructor<T>> constructor,
      ExtensionContext context)
      throws Throwable {
    return Check.of(context).construct(invocation);
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
      throws Throwable {
    Check check = Check.of(context);
    check.beginTest();
    check.run(invocation);
  }

  @Override
  public <T> T interceptTestFactoryMethod(
      Invocation<T> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    return Check.of(context).run(invocation);
  }

  @Override
  public void interceptBeforeAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Check.of(context).run(invocation);
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Check.of(context).run(invocation);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Check.of(context).run(invocation);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Check.of(context).noteArguments(method.getArguments());
    Check.of(context).run(invocation);
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Check.of(context).run(invocation);
  }

  @Override
  public void interceptAfterAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    Check.of(context).run(invocation);
  }
}

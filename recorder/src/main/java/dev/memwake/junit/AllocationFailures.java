package dev.memwake.junit;

import dev.memwake.internal.scope.Scopes;
import dev.memwake.internal.stack.Stack;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Makes the runs of an {@link AllocationFailureTest}. */
final class AllocationFailures implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getTestMethod(), AllocationFailureTest.class);
  }

  /** Jupiter runs each element before it asks for the next. */
  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    int most =
        AnnotationSupport.findAnnotation(context.getTestMethod(), AllocationFailureTest.class)
            .orElseThrow()
            .maxAllocations();
    return Stream.iterate(new Attempt(1, most), attempt -> attempt.wanted, Attempt::next)
        .map(attempt -> attempt);
  }

  /** The run in which one allocation fails. */
  private static final class Attempt
      implements TestTemplateInvocationContext, InvocationInterceptor {
    private final long number;
    private final int most;
    private final AtomicLong allocations = new AtomicLong();
    private boolean wanted = true;
    private volatile boolean selected;
    private volatile @Nullable Stack refusedAt;

    Attempt(long number, int most) {
      this.number = number;
      this.most = most;
    }

    /** An IDE that reruns one attempt passes over those before it. */
    Attempt next() {
      Attempt next = new Attempt(number + 1, most);
      next.wanted = number <= most && (refusedAt != null || !selected);
      return next;
    }

    @Override
    public String getDisplayName(int index) {
      return "fail allocation " + number;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      selected = true;
      return List.of(this);
    }

    @Override
    public void interceptTestTemplateMethod(
        Invocation<Void> invocation,
        ReflectiveInvocationContext<Method> method,
        ExtensionContext context)
        throws Throwable {
      Check check = Check.of(context);
      Scopes.Stay refusing = check.refuseWhen(this::isDue);
      try (refusing) {
        invocation.proceed();
      } catch (Throwable thrown) {
        if (refusedAt == null || Check.isAssumption(thrown)) {
          throw thrown;
        }
      }
      Stack stack = refusedAt;
      if (stack != null) {
        check.explain(
            "This was after allocation " + number + " failed at\n" + stack.textFromSite("    "));
      }
      if (stack != null && number > most) {
        throw new AssertionError(
            "The test makes more than "
                + most
                + " native allocations. Give it less to do, or raise maxAllocations.");
      }
      if (allocations.get() == 0) {
        throw new TestAbortedException(
            "Memwake saw no native allocation in this test, so it tried no error path.");
      }
    }

    private boolean isDue(Stack stack) {
      boolean due = allocations.incrementAndGet() == number;
      if (due) {
        refusedAt = stack;
      }
      return due;
    }
  }
}

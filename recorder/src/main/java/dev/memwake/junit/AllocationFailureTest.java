package dev.memwake.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * In place of {@code @Test}: runs the method with its first native allocation failing, then with
 * its second, and so on until a run needs no more. Each run is {@link MemoryChecked}.
 *
 * <p>An allocation fails as it does when the system has no memory, mostly with an {@link
 * OutOfMemoryError}. Such a run may throw anything, and fails only for a memory bug. In the last
 * run nothing fails, so it must pass as an ordinary test.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
// Whether there is a next run is known only when this one has ended.
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith({MemoryExtension.class, AllocationFailures.class})
public @interface AllocationFailureTest {
  /** A test that makes more allocations than this fails, since the rest would go untried. */
  int maxAllocations() default 1000;
}

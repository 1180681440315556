package dev.memwake.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Fails a test that leaves native memory behind, damages it or uses it after its release, even if
 * the code under test swallowed the error.
 *
 * <pre>{@code
 * @MemoryChecked
 * class DecoderTest {
 *   @Test
 *   void decodes(TrackingAllocator heap) { ... }
 * }
 * }</pre>
 *
 * <p>It sees the library's allocators and, if the JVM has {@code -javaagent:memwake.jar}, every
 * source that the agent knows. It needs no recording. On a class it also covers subclasses, nested
 * classes and what {@code @BeforeAll} allocates.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(MemoryExtension.class)
public @interface MemoryChecked {
  /** The default of {@link #maxPeakBytes()}: the limit of the enclosing class, or none. */
  long INHERITED = -1;

  /**
   * The most native bytes that a test may hold at once. The capacity of pools does not count, and
   * what only the GC frees counts until the test ends.
   */
  long maxPeakBytes() default INHERITED;

  /**
   * The sites whose leaks are expected, besides those of the enclosing class. Each is a part of
   * {@code package.Class.method}, in which {@code *} stands for any text and {@code ^} and {@code
   * $} for the ends.
   */
  String[] expectedLeaks() default {};

  /**
   * The sites that misuse memory on purpose, besides those of the enclosing class. Each is a
   * pattern as in {@link #expectedLeaks()}, for the method that makes the bad call, free or access,
   * or for the one that allocated the block.
   */
  String[] expectedMisuse() default {};

  /** False to leave out a test or a class that would otherwise be checked. */
  boolean enabled() default true;
}

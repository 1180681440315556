package dev.memwake.agent.attach;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.PhantomReference;
import org.junit.jupiter.api.Test;

class BufferFinderTest {
  /** As from JDK 26 on: it has no link to another, and is cleared as it runs. */
  private static final class PhantomCleaner extends PhantomReference<Object> {
    PhantomCleaner(Object buffer) {
      super(buffer, null);
    }
  }

  @Test
  void aCleanerOfJdk26IsPendingUntilItHasLetGoOfItsBuffer() throws Throwable {
    Object buffer = new Object();
    PhantomCleaner cleaner = new PhantomCleaner(buffer);
    assertThat(BufferFinder.isPending(cleaner, buffer)).isTrue();

    cleaner.clear();
    assertThat(BufferFinder.isPending(cleaner, buffer)).isFalse();
  }
}

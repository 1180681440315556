package programs.junit;

import dev.memwake.TrackingAllocator;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Another extension, which keeps what it makes for the rest of the run. */
final class SharedResource implements BeforeEachCallback {
  private static final TrackingAllocator HEAP = TrackingAllocator.create();

  @Override
  public void beforeEach(ExtensionContext context) {
    HEAP.malloc(60);
  }
}

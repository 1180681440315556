package benchmarks;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.memwake.TrackingAllocator;
import dev.memwake.internal.Recorder;
import dev.memwake.junit.MemoryChecked;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Times the same empty tests with and without the extension. */
public final class ExtensionCost {
  private static final int TESTS = 100_000;

  static class Plain {
    @RepeatedTest(TESTS)
    void empty() {}
  }

  @MemoryChecked
  static class Checked extends Plain {}

  @MemoryChecked
  static class Allocating {
    @RepeatedTest(TESTS)
    void oneBlock(TrackingAllocator heap) {
      heap.malloc(64).free();
    }
  }

  public static void main(String[] args) {
    for (int round = 1; round <= 2; round++) {
      double plain = microsPerTest(Plain.class);
      double checked = microsPerTest(Checked.class);
      System.out.printf(
          "round %d: %.0f us a test plain, %.0f checked (%.1f times)%n",
          round, plain, checked, checked / plain);
    }
    System.out.printf(
        "%.0f us with one block, and %d origins are left%n",
        microsPerTest(Allocating.class), Recorder.get().ledger().origins().all().size());
  }

  private static double microsPerTest(Class<?> suite) {
    var request = LauncherDiscoveryRequestBuilder.request().selectors(selectClass(suite)).build();
    var listener = new SummaryGeneratingListener();
    long start = System.nanoTime();
    LauncherFactory.create().execute(request, listener);
    long nanos = System.nanoTime() - start;
    if (listener.getSummary().getTestsSucceededCount() != TESTS) {
      throw new IllegalStateException(suite + " did not pass");
    }
    return nanos / 1000.0 / TESTS;
  }
}

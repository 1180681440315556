package runners;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.assertj.core.api.Assertions;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.runner.JUnitCore;
import org.testng.TestNG;

/** Tests that know nothing of Memwake. Each framework has a leak, and refusals that it asserts. */
public class EachFramework {
  public static void main(String[] arguments) {
    var platform = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(Jupiter.class), selectClass(Vintage.class))
                .build(),
            platform);
    var four = JUnitCore.runClasses(Four.class);
    var testNg = new TestNG(false);
    testNg.setTestClasses(new Class<?>[] {Ng.class});
    testNg.run();
    System.out.println(
        "passed: %d %d %b"
            .formatted(
                platform.getSummary().getTestsSucceededCount(),
                four.getRunCount() - four.getFailureCount(),
                testNg.getStatus() == 0));
    afterAllTests();
  }

  static void afterAllTests() {
    new Deflater();
  }

  static Deflater ended() {
    Deflater deflater = new Deflater();
    deflater.end();
    return deflater;
  }

  static void writeWith(Deflater deflater) throws IOException {
    try {
      new DeflaterOutputStream(new ByteArrayOutputStream(), deflater).write(1);
    } catch (RuntimeException refused) {
      throw new IOException(refused);
    }
  }

  public static class Jupiter {
    private static final Queue<Deflater> RECENT = new ArrayDeque<>();

    @org.junit.jupiter.api.Test
    void leaksOnAnotherThread() throws InterruptedException {
      Thread worker = new Thread(Jupiter::work);
      worker.start();
      worker.join();
    }

    @org.junit.jupiter.api.Test
    void asserts() {
      org.junit.jupiter.api.Assertions.assertThrowsExactly(
          IOException.class, () -> writeWith(ended()));
      Assertions.assertThatThrownBy(ended()::reset);
    }

    /** A bounded cache, which only the releases of earlier tests show to be one. */
    @org.junit.jupiter.api.RepeatedTest(200)
    void fillsACache() {
      Deflater deflater = new Deflater();
      deflater.setInput(new byte[1]);
      RECENT.add(deflater);
      if (RECENT.size() > 30) {
        RECENT.remove().end();
      }
    }

    static void work() {
      new Deflater();
    }
  }

  public static class Vintage {
    @org.junit.Test
    public void leaks() {
      new Deflater();
    }
  }

  public static class Four {
    @org.junit.BeforeClass
    public static void setUp() {
      new Deflater();
    }

    @org.junit.Test(timeout = 600_000)
    public void leaks() {
      new Deflater();
    }

    @org.junit.Test(expected = RuntimeException.class)
    public void expects() {
      ended().reset();
    }

    @org.junit.Test
    public void asserts() {
      org.junit.Assert.assertThrows(RuntimeException.class, ended()::reset);
    }

    @org.junit.Test(expected = IOException.class)
    public void swallows() throws IOException {
      Deflater deflater = new Deflater();
      deflater.end();
      try {
        deflater.reset();
      } catch (RuntimeException swallowed) {
        // The test goes on to another exception.
      }
      throw new IOException();
    }
  }

  public static class Ng {
    @org.testng.annotations.Test
    public void leaks() {
      new Deflater();
    }

    @org.testng.annotations.Test(expectedExceptions = RuntimeException.class)
    public void expects() {
      ended().reset();
    }

    @org.testng.annotations.Test
    public void asserts() {
      org.testng.Assert.assertThrows(RuntimeException.class, ended()::reset);
    }
  }
}

package dev.memwake.internal.scope;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.Attribution;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.stack.Stacks;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RunningTestsTest {
  private final RunningTests tests =
      new RunningTests(new Ledger(new Stacks(100, Packages.NONE)).origins());

  @Test
  void theInnermostNameCountsAndAnEndClosesWhatWasLeftOpen() {
    tests.begin("suite", null);
    assertThat(name()).isEqualTo("none");
    tests.begin("class", "A");
    tests.begin("method", "A.one");
    tests.begin("dynamic", null);
    assertThat(name()).isEqualTo("A.one");
    Attribution.Test leftOpen = tests.current();

    tests.end("never begun");
    tests.end("method");

    assertThat(name()).isEqualTo("A");
    assertThat(leftOpen.isOpen()).isFalse();
  }

  @Test
  void anotherThreadWorksForATestOnlyWhileItRunsAlone() {
    tests.begin("method", "A.one");
    assertThat(onNewThread(this::name)).isEqualTo("A.one");

    String ofSecond =
        onNewThread(
            () -> {
              tests.begin("method", "A.two");
              return name();
            });

    assertThat(ofSecond).isEqualTo("A.two");
    assertThat(name()).isEqualTo("A.one");
    assertThat(onNewThread(this::name)).isEqualTo("none");
  }

  private String name() {
    Attribution.Test test = tests.current();
    return test == null ? "none" : test.name();
  }

  private static String onNewThread(Supplier<String> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task).start()).join();
  }
}

package dev.memwake.junit;

import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.scope.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps what a test class's constructor allocated until it is known which test the instance is for.
 * Jupiter tells that only afterwards, on the same thread.
 */
final class Instances {
  private final Ledger ledger;
  private final Map<Thread, List<Built>> waiting = new ConcurrentHashMap<>();

  private record Built(Object instance, Scope scope) {}

  Instances(Ledger ledger) {
    this.ledger = ledger;
  }

  void add(Object instance, Scope scope) {
    waiting
        .computeIfAbsent(Thread.currentThread(), thread -> new ArrayList<>())
        .add(new Built(instance, scope));
  }

  /** Any other instance that this thread has made was for a test that never ran. */
  List<Scope> claim(List<Object> instances) {
    List<Built> made = waiting.remove(Thread.currentThread());
    List<Scope> claimed = new ArrayList<>();
    for (Built built : made == null ? List.<Built>of() : made) {
      if (instances.stream().anyMatch(instance -> instance == built.instance())) {
        claimed.add(built.scope());
      } else {
        abandon(built.scope());
      }
    }
    return claimed;
  }

  void abandonAll() {
    waiting.values().forEach(made -> made.forEach(built -> abandon(built.scope())));
    waiting.clear();
  }

  /** A test that never ran had no {@code @AfterEach} either, so what it leaves is no leak. */
  void abandon(Scope scope) {
    scope.expectLeaks(stack -> true);
    Leftovers.recordAll(ledger, scope.origins());
    Recorder.get().scopes().close(scope);
  }
}

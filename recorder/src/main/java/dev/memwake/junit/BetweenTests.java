package dev.memwake.junit;

import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.scope.Scope;
import java.util.List;

/**
 * The time between a class's tests. Argument sources run there, and so do other extensions, which
 * may share what they make with later classes. So the class owns only its arguments.
 */
record BetweenTests(Scope scope) {
  List<Origin> arguments() {
    return scope.origins().stream().filter(BetweenTests::isArgument).toList();
  }

  boolean isAnothersLeak(Fault fault) {
    Entry entry = fault.entry();
    return fault.kind() == Kind.LEAK
        && entry != null
        && scope.origins().contains(entry.origin())
        && !isArgument(entry.origin());
  }

  /**
   * A lazy stream of arguments is drawn by the engine's template, after its source has returned.
   */
  private static boolean isArgument(Origin origin) {
    StackTraceElement caller = origin.stack().newest(BetweenTests::givesOrders);
    return caller != null && caller.getClassName().matches(".*(\\.params\\.|Template).*");
  }

  /** The rest of the engine only calls methods for these. */
  private static boolean givesOrders(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.startsWith("org.junit.jupiter.params.")
        || name.startsWith("org.junit.jupiter.engine.descriptor.");
  }
}

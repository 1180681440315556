package dev.memwake.junit;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Kind;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Scope;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The time between a class's tests. Argument sources run there, and so do other extensions, which
 * may share what they make with later classes. So the class owns only what its own code asked for.
 */
final class Interludes {
  final Scope scope;
  private final Set<String> ownClasses = new HashSet<>();

  Interludes(Scope scope, ExtensionContext context) {
    this.scope = scope;
    Class<?> testClass = context.getTestClass().orElse(null);
    for (Class<?> outer = testClass; outer != null; outer = outer.getEnclosingClass()) {
      for (Class<?> type = outer; type != null; type = type.getSuperclass()) {
        ownClasses.add(type.getName());
      }
    }
    ownClasses.remove(Object.class.getName());
  }

  List<Origin> ownOrigins() {
    return scope.origins().stream().filter(this::isOwn).toList();
  }

  boolean isAnothersLeak(Fault fault) {
    Entry entry = fault.entry();
    return fault.kind() == Kind.LEAK
        && entry != null
        && scope.origins().contains(entry.origin())
        && !isOwn(entry.origin());
  }

  private boolean isOwn(Origin origin) {
    return origin.stack().newest(frame -> ownClasses.contains(frame.getClassName())) != null;
  }
}

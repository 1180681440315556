package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import org.jspecify.annotations.Nullable;

/** What the ledger needs to know of checked tests. */
public interface Attribution {
  /** For a ledger that no test uses. */
  Attribution NONE = new Attribution() {};

  /** One test, test class or test run, which answers for the blocks born in it. */
  interface Test {
    /** As events name it. Null until it is known. */
    @Nullable String name();

    boolean isOpen();

    boolean expectsLeak(Stack allocatedAt);

    void add(Origin origin);

    void noteBirth(Entry entry);

    void noteRelease(Entry entry, Trace at);
  }

  default boolean isTesting() {
    return false;
  }

  /** Who answers for what the calling thread does. */
  default @Nullable Test current() {
    return null;
  }

  default void blame(Finding finding, Fault fault) {}
}

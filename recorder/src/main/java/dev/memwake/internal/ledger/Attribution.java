package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import org.jspecify.annotations.Nullable;

/** What the ledger needs to know of tests. */
public interface Attribution {
  /** For a ledger that no test uses. */
  Attribution NONE = new Attribution() {};

  /** One test, test class or test run, which answers for the blocks born in it. */
  interface Test {
    /** As events name it. Null until it is known. */
    @Nullable String name();

    boolean isOpen();

    /** Whether its blocks are judged with all others at exit, and so must seem to have no test. */
    default boolean onlyNames() {
      return false;
    }

    default boolean expectsLeak(Stack allocatedAt) {
      return false;
    }

    void add(Origin origin);

    default void noteBirth(Entry entry) {}

    default void noteRelease(Entry entry, Trace at) {}
  }

  default boolean isTesting() {
    return false;
  }

  /** Who answers for a block that the calling thread allocates at this stack. */
  default @Nullable Test testFor(Stack birth) {
    return null;
  }

  /** Whether a test means to make this fault. If it turns out not to, the fault comes again. */
  default boolean withholds(Fault fault) {
    return false;
  }

  default void blame(Finding finding, Fault fault) {}
}

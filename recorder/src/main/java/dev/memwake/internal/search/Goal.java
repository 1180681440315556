package dev.memwake.internal.search;

import org.jspecify.annotations.Nullable;

/**
 * What a walk of the heap is after. A <i>holder</i> is a number that stands for the thread or the
 * connection that the path went through last, or zero.
 */
interface Goal {
  /** Whether the walk may stop. */
  default boolean isReached() {
    return false;
  }

  /** Whether to follow the fields of this class's objects. */
  default boolean enters(Class<?> type) {
    return true;
  }

  /** Whether to {@link #meet} this class's objects. */
  default boolean wants(Class<?> type) {
    return false;
  }

  /** An object may be met more than once. */
  default void meet(Object object, ReferencePath path, int holder) {}

  /** The blocks that are known only by address, if it is after any. */
  default @Nullable SearchTargets addresses() {
    return null;
  }

  default boolean wantsAddresses() {
    return addresses() != null;
  }
}

package dev.memwake.internal.ledger;

import dev.memwake.format.HeldBy;
import org.jspecify.annotations.Nullable;

/** What is known of a fault beyond its block and its stacks. */
public sealed interface Evidence {
  Evidence NONE = new None();

  /** Nothing more. */
  record None() implements Evidence {}

  /** The bad part of a read or a write. The offset is from the start of the block. */
  record Access(long offset, long length) implements Evidence {}

  /** Bytes that were found changed, with those round them as {@code DamageSurvey} shows them. */
  record Damage(long offset, long length, long memoryOffset, String memory) implements Evidence {}

  /** The address that was given to a bad free. */
  record Pointer(long address) implements Evidence {}

  /** Who holds a leaked block. */
  record Held(HeldBy by) implements Evidence {}

  /**
   * An allocation that failed, as one of the blocks that were live then sees it.
   *
   * @param site the one that held most
   */
  record Shortage(String message, String site, String source, @Nullable HeldBy by)
      implements Evidence {}

  /** A call on a zombie. */
  record Call(String method, String instance) implements Evidence {
    public static Call on(Object zombie, String type, String method) {
      return new Call(method, type + "@" + Integer.toHexString(System.identityHashCode(zombie)));
    }
  }
}

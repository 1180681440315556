package dev.memwake.internal.ledger;

import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import org.jspecify.annotations.Nullable;

/**
 * One thing that went wrong.
 *
 * @param entry null only for the free of an address that is in no block
 * @param released null if the block was live at the time
 * @param detected null if no thread of the program was there to see it
 */
public record Fault(
    Kind kind,
    Cause cause,
    @Nullable Entry entry,
    @Nullable Trace released,
    @Nullable Trace detected,
    Evidence evidence) {

  public Fault(
      Kind kind, Cause cause, @Nullable Entry entry, @Nullable Trace detected, Evidence evidence) {
    this(kind, cause, entry, entry == null ? null : entry.released(), detected, evidence);
  }

  public static Fault doubleFree(Entry entry, Trace at) {
    return new Fault(Kind.DOUBLE_FREE, Cause.RELEASE, entry, at, Evidence.NONE);
  }

  /** The free of an address that is not the start of a block that the caller owns. */
  public static Fault invalidFree(@Nullable Entry entry, long address, Trace at) {
    Cause cause = Cause.UNKNOWN;
    if (entry != null) {
      cause = entry.address() == address ? Cause.NOT_OWNED : Cause.INTERIOR;
    }
    return new Fault(Kind.INVALID_FREE, cause, entry, at, new Evidence.Pointer(address));
  }

  public static Fault zombieCall(Entry entry, Evidence.Call call, Trace at) {
    return new Fault(Kind.ZOMBIE_CALL, Cause.CALL, entry, at, call);
  }

  /** The holder is null if it is not known. */
  public static Fault leak(Entry entry, Cause cause, @Nullable Trace at, @Nullable HeldBy holder) {
    Evidence evidence = holder == null ? Evidence.NONE : new Evidence.Held(holder);
    return new Fault(Kind.LEAK, cause, entry, null, at, evidence);
  }

  /** Null if it is not known, or is of no concern. */
  public @Nullable HeldBy heldBy() {
    if (evidence instanceof Evidence.Shortage shortage) {
      return shortage.by();
    }
    return evidence instanceof Evidence.Held held ? held.by() : null;
  }

  public Fault detectedBy(Trace at) {
    return new Fault(kind, cause, entry, released, at, evidence);
  }

  /** What happened, in one line. */
  public String message() {
    return FaultText.headline(this);
  }

  /** What happened, with the stacks, newest first. */
  public String describe() {
    StringBuilder text = new StringBuilder(kind.label()).append(": ").append(message());
    if (detected != null) {
      text.append(detected.describe(cause.verb()));
    }
    if (entry != null) {
      // Guard damage is detected by the free itself, which one stack shows well enough.
      if (released != null && !released.equals(cause == Cause.DAMAGE ? detected : null)) {
        text.append(
            released.describe(entry.origin().blockType().isRawMemory() ? "freed" : "released"));
      }
      text.append(FaultText.lifeOf(entry, heldBy()));
    }
    return text.toString();
  }
}

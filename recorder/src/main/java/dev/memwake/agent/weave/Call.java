package dev.memwake.agent.weave;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call of a hooked method, as its advice sees it. Whole numbers are boxed as longs. */
public final class Call {
  static final int SELF = 0;
  static final int RESULT = 1;
  static final int SKIP = 2;
  static final int FIRST_ARGUMENT = 3;

  private final @Nullable Object[] slots;
  private @Nullable Throwable failure;

  Call(@Nullable Object[] slots) {
    this.slots = slots;
  }

  /**
   * The subject, which at most points is the receiver. A static method has none, nor has a
   * constructor before it runs.
   */
  public Object self() {
    return Objects.requireNonNull(slots[SELF]);
  }

  /** The parameter's value now, which the method may have changed. */
  public @Nullable Object argument(int index) {
    return slots[FIRST_ARGUMENT + index];
  }

  /** Zero at a point where the advice sees no arguments. */
  public int argumentCount() {
    return slots.length - FIRST_ARGUMENT;
  }

  public long longArgument(int index) {
    return ((Number) Objects.requireNonNull(argument(index))).longValue();
  }

  /** What the method is returning. */
  public @Nullable Object result() {
    return slots[RESULT];
  }

  /** What the method is throwing. */
  public @Nullable Object thrown() {
    return slots[RESULT];
  }

  /** Before the method, this skips it. After the method, this replaces its result. */
  public void returnInstead(@Nullable Object result) {
    slots[RESULT] = result;
    slots[SKIP] = true;
  }

  /** Makes the method throw, once the advice has returned. */
  public void throwInstead(Throwable failure) {
    this.failure = failure;
  }

  @SuppressWarnings("unchecked") // The hooked method declares what the bridge cannot.
  <T extends Throwable> void throwIfAsked() throws T {
    if (failure != null) {
      throw (T) failure;
    }
  }
}

package dev.memwake;

/**
 * A memory bug. The message gives the size, the offset and the stacks. The bug is in the recording
 * before this is thrown, so catching it hides nothing.
 *
 * <p>If one call finds several bugs, the others are {@linkplain #getSuppressed() suppressed}.
 */
public final class MemoryError extends AssertionError {
  private static final long serialVersionUID = 1;

  /** The word that the analyzer uses. */
  private final String kind;

  /**
   * Makes an error. Only Memwake has reason to.
   *
   * @param kind the value of {@link #kind()}
   * @param message what happened, with the stacks
   */
  public MemoryError(String kind, String message) {
    super(message);
    this.kind = kind;
  }

  /**
   * Returns the kind of bug.
   *
   * @return {@code leak}, {@code overflow}, {@code underflow}, {@code use-after-free}, {@code
   *     double-free}, {@code invalid-free} or {@code zombie-call}
   */
  public String kind() {
    return kind;
  }
}

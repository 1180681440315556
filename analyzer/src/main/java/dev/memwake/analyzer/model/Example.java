package dev.memwake.analyzer.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first block that had a fault at some stacks. Sizes and offsets may be {@link Amount#UNKNOWN}.
 *
 * @param message what happened to it, in the recorder's words
 * @param method the method that was called on a zombie
 * @param instance that zombie's class and identity hash code
 * @param offset of the first bad byte, from the start of the block
 * @param length of the bad bytes
 * @param history its retains, releases and touches, oldest first
 * @param historyId the same for histories that have the same steps at the same lines
 */
public record Example(
    String message,
    @Nullable String type,
    @Nullable String method,
    @Nullable String instance,
    long address,
    long size,
    long offset,
    long length,
    @Nullable Memory memory,
    List<String> history,
    int historyId) {

  /** For a finding that is about no single block. */
  public static final Example NONE =
      new Example(
          "",
          null,
          null,
          null,
          0,
          Amount.UNKNOWN,
          Amount.UNKNOWN,
          Amount.UNKNOWN,
          null,
          List.of(),
          0);

  /**
   * The bytes round damage.
   *
   * @param offset of the first of them, from the start of the block
   * @param hex two digits for each byte, or {@code ??} for one of the program's that is not zero
   */
  public record Memory(long offset, String hex) {}
}

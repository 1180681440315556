package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import org.jspecify.annotations.Nullable;

/**
 * What makes blocks alike.
 *
 * @param fate of blocks that were settled before any search, as by a collection
 * @param stripe is {@link #COLD}, or keeps apart the threads of a hot line, with a lock for each
 */
record OriginKey(
    Stack stack,
    BlockType blockType,
    boolean sized,
    boolean estimated,
    Attribution.@Nullable Test test,
    @Nullable Fate fate,
    int stripe) {
  static final int COLD = -1;

  OriginKey onStripe(int other) {
    return new OriginKey(stack, blockType, sized, estimated, test, fate, other);
  }

  OriginKey withoutTest() {
    return new OriginKey(stack, blockType, sized, estimated, null, fate, stripe);
  }

  // Spelled out, since the generated methods are slow to link and this is on every birth's path.
  @Override
  public boolean equals(Object other) {
    return other instanceof OriginKey that
        && (stack == that.stack || stack.equals(that.stack))
        && (blockType == that.blockType || blockType.equals(that.blockType))
        && sized == that.sized
        && estimated == that.estimated
        && test == that.test
        && fate == that.fate
        && stripe == that.stripe;
  }

  @Override
  public int hashCode() {
    return stack.hashCode() * 31
        + blockType.source().hashCode()
        + System.identityHashCode(test)
        + stripe;
  }
}

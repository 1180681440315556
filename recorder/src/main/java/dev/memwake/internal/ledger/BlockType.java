package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import org.jspecify.annotations.Nullable;

/**
 * What a source says of a new block.
 *
 * @param source the source's name in reports
 * @param className that of the object that the block is, or null for raw memory
 */
public record BlockType(String source, @Nullable String className, Ownership ownership) {
  public static BlockType memory(String source, Ownership ownership) {
    return new BlockType(source, null, ownership);
  }

  public static BlockType object(String source, Class<?> type, Ownership ownership) {
    return new BlockType(source, type.getName(), ownership);
  }

  public boolean isRawMemory() {
    return className == null;
  }

  /** Whether the program asked for the block, and would again: no pool or initializer did. */
  public boolean isAskedForAt(Stack stack) {
    return ownershipAt(stack) != Ownership.LIBRARY && !stack.traits().initializer();
  }

  Ownership ownershipAt(Stack stack) {
    Stack.Traits traits = stack.traits();
    return traits.wrapped() || (isRawMemory() && traits.pool()) ? Ownership.LIBRARY : ownership;
  }
}

package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import org.jspecify.annotations.Nullable;

/**
 * What a source says of a new block.
 *
 * @param source the source's name in reports
 * @param type the class of the object that the block is, or null for raw memory
 * @param standing who is to release it
 */
public record Nature(String source, @Nullable String type, Standing standing) {
  public static Nature memory(String source, Standing standing) {
    return new Nature(source, null, standing);
  }

  public static Nature object(String source, Class<?> type, Standing standing) {
    return new Nature(source, type.getName(), standing);
  }

  boolean isRawMemory() {
    return type == null;
  }

  /** Whether the program asked for the block, and would again: no pool or initializer did. */
  boolean isAskedForAt(Stack stack) {
    return standingAt(stack) != Standing.POOL && !stack.traits().initializer();
  }

  Standing standingAt(Stack stack) {
    Stack.Traits traits = stack.traits();
    if (standing == Standing.POOL || traits.wrapped() || (isRawMemory() && traits.pool())) {
      return Standing.POOL;
    }
    return traits.initializer() ? Standing.PERMANENT : standing;
  }
}

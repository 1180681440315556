package dev.memwake.internal.heap;

import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import org.jspecify.annotations.Nullable;

/** A block that a {@link BlockIndex} can hold. Its bounds must not change while it is in there. */
public class MemoryBlock extends Entry {
  /** In its chain. It outlasts a removal, so that a reader who is at this block can go on. */
  @Nullable MemoryBlock next;

  protected MemoryBlock(Birth birth, long address) {
    super(birth, address);
  }

  /** Only a library's own wrapper of memory gives a block a type, and it has one. */
  @Override
  public boolean hasCleaner() {
    return !origin().blockType().isRawMemory();
  }
}

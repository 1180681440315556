package dev.memwake;

import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import java.nio.ByteBuffer;

/** Native memory from a {@link TrackingAllocator}. It must be freed exactly once. */
public final class Block implements AutoCloseable {
  private final TrackingAllocator allocator;
  private final GuardedBlock memory;
  private final long alignment;

  Block(TrackingAllocator allocator, GuardedBlock memory, long alignment) {
    this.allocator = allocator;
    this.memory = memory;
    this.alignment = alignment;
  }

  /** Returns the address of the first byte, which is never zero. */
  public long address() {
    return memory.address();
  }

  /** Returns the size in bytes, as it was requested. */
  public long size() {
    return memory.size();
  }

  /**
   * Returns a new big-endian buffer over the whole block. Like the address, it must not be used
   * once the block is freed.
   *
   * @throws MemoryError if the block has been freed
   * @throws UnsupportedOperationException if the block is too large for a buffer
   */
  public ByteBuffer asByteBuffer() {
    // The JDK's own limit for a buffer over a segment.
    if (size() > Integer.MAX_VALUE - 8) {
      throw new UnsupportedOperationException(this + " is too large for a ByteBuffer");
    }
    ByteBuffer view = memory.view();
    if (view == null) {
      Evidence.Call call = Evidence.Call.on(this, Block.class.getName(), "asByteBuffer");
      throw Recorder.get().refuse(Fault.zombieCall(memory, call, Recorder.get().ledger().here()));
    }
    return view;
  }

  /**
   * Frees the block.
   *
   * @throws MemoryError as {@link TrackingAllocator#free(Block)} does
   */
  public void free() {
    allocator.free(this);
  }

  /** The same as {@link #free()}, so a second call is a double free. */
  @Override
  public void close() {
    free();
  }

  @Override
  public String toString() {
    return "Block[" + size() + " bytes at 0x" + Long.toHexString(address()) + "]";
  }

  GuardedBlock memory() {
    return memory;
  }

  long alignment() {
    return alignment;
  }
}

package dev.memwake;

import dev.memwake.format.Cause;
import dev.memwake.format.Fills;
import dev.memwake.internal.Account;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.Span;
import dev.memwake.internal.hot.Callers;
import dev.memwake.internal.hot.TaggedCall;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Allocates native memory that reports its own misuse.
 *
 * <pre>{@code
 * try (TrackingAllocator heap = TrackingAllocator.create()) {
 *   Block block = heap.malloc(4);
 *   nativeFill(block.address(), block.size());
 *   block.free();
 * }
 * }</pre>
 *
 * <p>Each block lies between two guards of {@code 0xEF}, the rear one at its exact size. New memory
 * is {@code 0xBA}. Freed memory is {@code 0xCD}, and waits in a quarantine before it is reused. A
 * call that finds a bug records it for Flight Recorder and throws a {@link MemoryError}.
 *
 * <p>All methods are safe for concurrent use, and any thread may free any block. Those that
 * allocate throw {@link IllegalArgumentException} for a negative size, {@link OutOfMemoryError} if
 * the system has no such memory, and {@link IllegalStateException} once the allocator is closed.
 */
public final class TrackingAllocator implements AutoCloseable {
  private final Account account = new Account("allocator");
  private final Callers callers = Recorder.get().callers();
  private final AtomicBoolean closed = new AtomicBoolean();

  private TrackingAllocator() {}

  /** Returns a new allocator. It works with or without a recording. */
  public static TrackingAllocator create() {
    return new TrackingAllocator();
  }

  /** Allocates a block that is aligned to 16 bytes and filled with {@code 0xBA}. */
  public Block malloc(long size) {
    return allocate(size, Span.ALIGNMENT, Fills.FRESH, callers.current());
  }

  /** Like {@link #malloc(long)}, at an address that is a multiple of a power of two. */
  public Block malloc(long size, long alignment) {
    return allocate(size, alignment, Fills.FRESH, callers.current());
  }

  /**
   * Allocates a block of zeroes for {@code count} elements of {@code size} bytes.
   *
   * @throws IllegalArgumentException if either is negative, or their product overflows
   */
  public Block calloc(long count, long size) {
    if (count < 0 || size < 0 || (size != 0 && count > Long.MAX_VALUE / size)) {
      throw new IllegalArgumentException(
          "Negative or overflowing size: " + count + " elements of " + size + " bytes");
    }
    return allocate(count * size, Span.ALIGNMENT, (byte) 0, callers.current());
  }

  /**
   * Moves a block's bytes to a new block with the same alignment, and frees the old one. It always
   * moves, so that a stale address is caught. If it cannot allocate, the old block is untouched.
   *
   * @throws MemoryError as {@link #free(Block)} does, and then there is no new block
   */
  public Block realloc(Block block, long size) {
    Block moved = malloc(size, block.alignment());
    block.memory().copyTo(moved.memory());
    try {
      free(block);
    } catch (MemoryError e) {
      account.free(moved.memory()).stream().map(Recorder::errorFor).forEach(e::addSuppressed);
      throw e;
    }
    return moved;
  }

  /**
   * Frees a block.
   *
   * @throws MemoryError if a guard is damaged, the block was freed before or is another
   *     allocator's, or a block that left the quarantine had been written to
   */
  public void free(Block block) {
    account.raise(account.free(block.memory()));
  }

  /**
   * Frees the block that starts at an address. As in C, zero is ignored.
   *
   * @throws MemoryError as {@link #free(Block)} does, or if no block starts there
   */
  public void free(long address) {
    if (address != 0) {
      account.raise(account.free(address));
    }
  }

  /** Marks this moment, to ask later what has been allocated since and not freed. */
  public Checkpoint checkpoint() {
    return new Checkpoint(account, account.ledger().lastId());
  }

  /**
   * Checks the guards of every live block, and the poison of every block in the quarantine.
   *
   * @throws MemoryError if any is damaged
   */
  public void checkGuards() {
    account.raise(account.check());
  }

  /**
   * Checks every block a last time and gives back the quarantined ones. Leaked blocks stay valid,
   * since something may still use them. A second call does nothing.
   *
   * @throws MemoryError if a block is damaged or still live
   */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      List<MemoryError> errors = new ArrayList<>();
      account.drain().forEach(fault -> errors.add(Recorder.errorFor(fault)));
      errors.addAll(account.reportLeaksSince(0, Cause.CLOSED));
      account.raiseErrors(errors);
    }
  }

  private Block allocate(long size, long alignment, byte fill, @Nullable TaggedCall call) {
    if (closed.get()) {
      throw new IllegalStateException("The allocator is closed");
    }
    return new Block(this, account.allocate(size, alignment, fill, call), alignment);
  }
}

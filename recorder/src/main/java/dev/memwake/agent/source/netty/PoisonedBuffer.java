package dev.memwake.agent.source.netty;

import dev.memwake.agent.allocation.PoolQuarantines;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.format.Cause;
import dev.memwake.format.Fills;
import dev.memwake.format.Kind;
import dev.memwake.internal.heap.BlockIndex;
import dev.memwake.internal.heap.DamageSurvey;
import dev.memwake.internal.heap.DirectBuffers;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Quarantine;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A released buffer whose memory is filled with poison, so that a write to it shows. Direct memory
 * is reached by its address, since a view's copies would be checked like the program's.
 */
final class PoisonedBuffer implements Quarantine.Evictable {
  private final SourceContext context;
  private final BufferClass type;
  private final Object buffer;
  private final BufferEntry entry;

  /** Null for direct memory. */
  private final byte @Nullable [] array;

  /** An address, or an index in the array. */
  private final long start;

  private final int size;

  /** The bytes with poison, from the start. That is where a stale writer most likely begins. */
  private final int length;

  private boolean evicted;

  /** Set before it enters the quarantine, if it is direct. */
  private @Nullable BlockIndex<BufferEntry> index;

  PoisonedBuffer(
      SourceContext context,
      BufferClass type,
      Object buffer,
      BufferEntry entry,
      ByteBuffer memory) {
    this.context = context;
    this.type = type;
    this.buffer = buffer;
    this.entry = entry;
    this.array = memory.isDirect() ? null : memory.array();
    this.start = memory.isDirect() ? DirectBuffers.addressOf(memory) : memory.arrayOffset();
    this.size = memory.capacity();
    this.length = entry.isCheckedAtItsEndsOnly() ? Math.min(Entry.FILLED_END, size) : size;
    fill(Fills.POISON);
  }

  int size() {
    return size;
  }

  /** From now until its eviction, a bulk access to its memory is a fault. */
  void listIn(BlockIndex<BufferEntry> byAddress, PoolQuarantines pooled) {
    if (array == null) {
      entry.quarantineAt(start);
      pooled.expect(entry.low(), entry.high());
      index = byAddress;
      byAddress.add(entry);
    }
  }

  synchronized void check() {
    if (!evicted && !isIntact()) {
      DamageSurvey.Range all = new DamageSurvey.Range(0, length);
      Evidence damage = context.recorder().heap().survey().of(this::get, all, all, Fills.POISON);
      context
          .ledger()
          .findings()
          .report(new Fault(Kind.USE_AFTER_FREE, Cause.DAMAGE, entry, null, damage));
    }
  }

  @Override
  public void evict() {
    try {
      if (index != null) {
        index.remove(entry);
      }
      synchronized (this) {
        check();
        evicted = true;
      }
      if (entry.poisoned != null) {
        entry.poisoned = null;
      }
      // Poison left in the pool would send the next owner's accesses down the checks' slow path.
      fill((byte) 0);
      type.deallocate(buffer);
    } catch (Throwable failure) {
      context.contain(failure);
    }
  }

  private byte get(long offset) {
    return array == null ? UnsafeMemory.get(start + offset) : array[(int) (start + offset)];
  }

  private void fill(byte value) {
    if (array == null) {
      UnsafeMemory.fill(start, length, value);
    } else {
      Arrays.fill(array, (int) start, (int) start + length, value);
    }
  }

  private boolean isIntact() {
    if (array == null) {
      return UnsafeMemory.isFilled(start, length, Fills.POISON);
    }
    // Each byte is as the one before it.
    int first = (int) start;
    return array[first] == Fills.POISON
        && Arrays.equals(array, first, first + length - 1, array, first + 1, first + length);
  }
}

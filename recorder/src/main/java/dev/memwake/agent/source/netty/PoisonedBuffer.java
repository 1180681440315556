package dev.memwake.agent.source.netty;

import dev.memwake.agent.allocation.PoolQuarantines;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.format.Cause;
import dev.memwake.format.Fills;
import dev.memwake.format.Kind;
import dev.memwake.internal.heap.BlockIndex;
import dev.memwake.internal.heap.DamageSurvey;
import dev.memwake.internal.heap.DirectBuffers;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Quarantine;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A released buffer whose memory is filled with poison, so that a write to it shows. */
final class PoisonedBuffer implements Quarantine.Evictable {
  private static final int PAGE = 4096;
  private static final byte[] POISON = new byte[PAGE];
  private static final byte[] ZEROS = new byte[PAGE];
  private static final long WORD_OF_POISON = Fills.wordOf(Fills.POISON);

  static {
    Arrays.fill(POISON, Fills.POISON);
  }

  private final SourceContext context;
  private final BufferClass type;
  private final Object buffer;
  private final BufferEntry entry;
  private final ByteBuffer memory;

  /** The bytes with poison, from the start. That is where a stale writer most likely begins. */
  private final int length;

  private boolean evicted;

  /** Set before it enters the quarantine, if it is direct. */
  private @Nullable QuarantinedMemory listed;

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
    this.memory = memory;
    this.length = entry.isCheckedAtItsEndsOnly() ? Math.min(Entry.FILLED_END, size()) : size();
    fill(POISON);
  }

  int size() {
    return memory.capacity();
  }

  /** From now until its eviction, a bulk access to its memory is a fault. */
  void listIn(BlockIndex<QuarantinedMemory> index, PoolQuarantines pooled) {
    if (memory.isDirect()) {
      listed = new QuarantinedMemory(entry, DirectBuffers.addressOf(memory), size(), index);
      pooled.expect(listed.low(), listed.high());
      index.add(listed);
    }
  }

  synchronized void check() {
    if (!evicted && !isIntact()) {
      DamageSurvey.Range all = new DamageSurvey.Range(0, length);
      Evidence damage =
          context.recorder().heap().survey().of(at -> memory.get((int) at), all, all, Fills.POISON);
      context.ledger().report(new Fault(Kind.USE_AFTER_FREE, Cause.DAMAGE, entry, null, damage));
    }
  }

  @Override
  public void evict() {
    try {
      if (listed != null) {
        listed.leaveIndex();
      }
      synchronized (this) {
        check();
        evicted = true;
        entry.poisoned = null;
      }
      // Poison left in the pool would send the next owner's accesses down the checks' slow path.
      fill(ZEROS);
      type.deallocate(buffer);
    } catch (Throwable failure) {
      context.contain(failure);
    }
  }

  private void fill(byte[] page) {
    for (int at = 0; at < length; at += PAGE) {
      memory.put(at, page, 0, Math.min(PAGE, length - at));
    }
  }

  private boolean isIntact() {
    long differences = 0;
    int at = 0;
    for (; at <= length - Long.BYTES; at += Long.BYTES) {
      differences |= memory.getLong(at) ^ WORD_OF_POISON;
    }
    for (; at < length; at++) {
      differences |= memory.get(at) ^ Fills.POISON;
    }
    return differences == 0;
  }
}

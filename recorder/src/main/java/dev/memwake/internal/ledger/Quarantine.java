package dev.memwake.internal.ledger;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Holds released blocks back from reuse within a budget, and lets about the oldest out first.
 * Threads fill batches of their own and meet only when one is full.
 */
public final class Quarantine {
  private static final int MOST_IN_BATCH = 64;

  /** The batches being filled hold at most a sixteenth of the budget between them. */
  private static final int BATCHES_IN_BUDGET = Stripes.COUNT * 16;

  /**
   * A thread evicts its own batch if that has waited this share of the oldest one's time. Memory
   * then stays with its thread, and so with its arena of malloc's and its core's cache.
   */
  private static final double OLD_ENOUGH = 0.75;

  private final long budget;
  private final long leastCharge;
  private final Stripe[] stripes = new Stripe[Stripes.COUNT];
  private final AtomicLong held = new AtomicLong();
  private final AtomicLong batchesFilled = new AtomicLong();

  /** A released block whose memory or object is not yet given back. */
  public interface Evictable {
    /** Checks the block a last time and gives it back. It is called under no lock. */
    void evict();

    /** The heap that it keeps alive, as a multiple of what a plain block does. */
    default int heapShare() {
      return 1;
    }
  }

  private static final class Batch {
    final List<Evictable> blocks = new ArrayList<>();
    long bytes;

    /** Without the least charge, which stands for the Java heap. */
    long trueBytes;

    long number;
  }

  private static final class Stripe {
    final Queue<Batch> full = new ConcurrentLinkedQueue<>();
    Batch filling = new Batch();
  }

  /** Holds up to {@code budget} bytes in up to {@code mostBlocks} blocks. */
  public Quarantine(long budget, long mostBlocks) {
    this.budget = budget;
    this.leastCharge = Math.max(1, budget / mostBlocks);
    for (int i = 0; i < stripes.length; i++) {
      stripes[i] = new Stripe();
    }
  }

  public long budget() {
    return budget;
  }

  /** About what its blocks hold now. */
  public long bytes() {
    return Arrays.stream(stripes)
        .flatMap(stripe -> stripe.full.stream())
        .mapToLong(batch -> batch.trueBytes)
        .sum();
  }

  /** Takes in a block that holds this many bytes, and evicts as many old ones as that needs. */
  public void admit(Evictable block, long bytes) {
    Stripe stripe = stripes[Stripes.ofThisThread()];
    synchronized (stripe) {
      Batch batch = stripe.filling;
      batch.blocks.add(block);
      batch.trueBytes += bytes;
      batch.bytes += Math.max(bytes, leastCharge * block.heapShare());
      if (batch.blocks.size() < MOST_IN_BATCH && batch.bytes < budget / BATCHES_IN_BUDGET) {
        return;
      }
      closeBatch(stripe);
    }
    evictDownTo(budget, stripe);
  }

  /** Evicts everything, for when the memory is needed. */
  public void flush() {
    for (Stripe stripe : stripes) {
      synchronized (stripe) {
        if (stripe.filling.bytes > 0) {
          closeBatch(stripe);
        }
      }
    }
    evictDownTo(0, stripes[0]);
  }

  /** Those that are held now, give or take the ones that other threads are moving. */
  public List<Evictable> blocks() {
    List<Evictable> blocks = new ArrayList<>();
    for (Stripe stripe : stripes) {
      synchronized (stripe) {
        blocks.addAll(stripe.filling.blocks);
        stripe.full.forEach(batch -> blocks.addAll(batch.blocks));
      }
    }
    return blocks;
  }

  private void closeBatch(Stripe stripe) {
    Batch batch = stripe.filling;
    stripe.filling = new Batch();
    batch.number = batchesFilled.getAndIncrement();
    stripe.full.add(batch);
    held.addAndGet(batch.bytes);
  }

  private void evictDownTo(long bytes, Stripe own) {
    while (held.get() > bytes) {
      Stripe next = nextToEvict(own);
      if (next == null) {
        return;
      }
      Batch batch = next.full.poll();
      if (batch != null) {
        held.addAndGet(-batch.bytes);
        for (Evictable block : batch.blocks) {
          block.evict();
        }
      }
    }
  }

  private @Nullable Stripe nextToEvict(Stripe own) {
    long now = batchesFilled.get();
    Stripe next = null;
    double longestWait = Double.NEGATIVE_INFINITY;
    for (Stripe stripe : stripes) {
      Batch oldest = stripe.full.peek();
      if (oldest != null) {
        double wait = (now - oldest.number) * (stripe == own ? 1 : OLD_ENOUGH);
        if (wait > longestWait) {
          longestWait = wait;
          next = stripe;
        }
      }
    }
    return next;
  }
}

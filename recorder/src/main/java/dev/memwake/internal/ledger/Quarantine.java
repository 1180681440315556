package dev.memwake.internal.ledger;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Holds released blocks back from reuse, oldest out first, within a budget. Threads fill batches of
 * their own and meet only when one is full.
 */
public final class Quarantine {
  private static final int STRIPES = 16;
  private static final int MOST_IN_BATCH = 64;

  /** The batches being filled hold at most a sixteenth of the budget between them. */
  private static final int BATCHES_IN_BUDGET = STRIPES * 16;

  private final long budget;
  private final long leastCharge;
  private final Stripe[] stripes = new Stripe[STRIPES];
  private final Queue<Batch> full = new ConcurrentLinkedQueue<>();
  private final AtomicLong held = new AtomicLong();

  /** A released block whose memory or object is not yet given back. */
  public interface Inmate {
    /** Checks the block a last time and gives it back. It is called under no lock. */
    void evict();

    /** The heap that it keeps alive, as a multiple of what a plain block does. */
    default int heapShare() {
      return 1;
    }
  }

  private static final class Batch {
    final List<Inmate> inmates = new ArrayList<>();
    long bytes;

    /** Without the least charge, which stands for the Java heap. */
    long trueBytes;
  }

  private static final class Stripe {
    Batch filling = new Batch();
  }

  /** Holds up to {@code budget} bytes in up to {@code mostInmates} blocks. */
  public Quarantine(long budget, long mostInmates) {
    this.budget = budget;
    this.leastCharge = Math.max(1, budget / mostInmates);
    for (int i = 0; i < STRIPES; i++) {
      stripes[i] = new Stripe();
    }
  }

  public long budget() {
    return budget;
  }

  /** About what its blocks hold now. */
  public long bytes() {
    return full.stream().mapToLong(batch -> batch.trueBytes).sum();
  }

  /** Takes in a block that holds this many bytes, and evicts as many old ones as that needs. */
  @SuppressWarnings("deprecation") // Thread.threadId() is not in JDK 17.
  public void admit(Inmate inmate, long bytes) {
    Stripe stripe = stripes[(int) Thread.currentThread().getId() & (STRIPES - 1)];
    Batch batch;
    synchronized (stripe) {
      batch = stripe.filling;
      batch.inmates.add(inmate);
      batch.trueBytes += bytes;
      batch.bytes += Math.max(bytes, leastCharge * inmate.heapShare());
      if (batch.inmates.size() < MOST_IN_BATCH && batch.bytes < budget / BATCHES_IN_BUDGET) {
        return;
      }
      stripe.filling = new Batch();
    }
    full.add(batch);
    held.addAndGet(batch.bytes);
    evictDownTo(budget);
  }

  /** Evicts everything, for when the memory is needed. */
  public void flush() {
    for (Stripe stripe : stripes) {
      Batch batch;
      synchronized (stripe) {
        batch = stripe.filling;
        stripe.filling = new Batch();
      }
      if (batch.bytes > 0) {
        full.add(batch);
        held.addAndGet(batch.bytes);
      }
    }
    evictDownTo(0);
  }

  /** Those that are held now, give or take the ones that other threads are moving. */
  public List<Inmate> inmates() {
    List<Inmate> inmates = new ArrayList<>();
    for (Stripe stripe : stripes) {
      synchronized (stripe) {
        inmates.addAll(stripe.filling.inmates);
      }
    }
    full.forEach(batch -> inmates.addAll(batch.inmates));
    return inmates;
  }

  private void evictDownTo(long bytes) {
    while (held.get() > bytes) {
      Batch oldest = full.poll();
      if (oldest == null) {
        return;
      }
      held.addAndGet(-oldest.bytes);
      for (Inmate inmate : oldest.inmates) {
        inmate.evict();
      }
    }
  }
}

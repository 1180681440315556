package dev.memwake;

import dev.memwake.format.Cause;
import dev.memwake.internal.Account;
import dev.memwake.internal.ledger.Entry;

/**
 * A moment in the life of a {@link TrackingAllocator}. It speaks of the blocks that the allocator
 * has made since, on any thread, and can be asked any number of times.
 */
public final class Checkpoint {
  private final Account account;
  private final long lastId;

  Checkpoint(Account account, long lastId) {
    this.account = account;
    this.lastId = lastId;
  }

  /** Returns the number of blocks made since this moment that are still live. */
  public long liveBlocks() {
    return account.liveSince(lastId).size();
  }

  /** Returns the total size of those blocks. */
  public long liveBytes() {
    return account.liveSince(lastId).stream().mapToLong(Entry::size).sum();
  }

  /**
   * Asserts that every block made since this moment has been freed.
   *
   * @throws MemoryError if any is live, which is then recorded as a leak
   */
  public void assertNoLeaks() {
    account.raiseErrors(account.reportLeaksSince(lastId, Cause.CHECKPOINT));
  }
}

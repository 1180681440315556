package dev.memwake.internal.heap;

import dev.memwake.internal.ledger.Quarantine;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Memory for {@code guard=page}. Each block ends at an inaccessible page, and is all inaccessible
 * once released, so a bad access by any code stops the JVM at that instruction.
 */
public final class GuardPages {
  /** Released pages take no memory, but do take address space. */
  private static final long MOST_BYTES_HELD = 16L << 30;

  final Quarantine quarantine;
  private final Kernel kernel;
  private final int most;
  private final AtomicInteger mapped = new AtomicInteger();

  /** The system's calls. Addresses and lengths are whole pages. */
  public interface Kernel {
    long pageSize();

    /** Returns zero if the system refuses. */
    long map(long length);

    /** Drops the pages and makes them inaccessible, but keeps their addresses taken. */
    void revoke(long address, long length);

    void unmap(long address, long length);
  }

  /** A span with a fence, from which on it can be made inaccessible. */
  final class Pages extends UnsafeSpan {
    final long fence;

    private Pages(long start, long fence, long length) {
      super(start, length);
      this.fence = fence;
    }

    void revokeFrom(long address) {
      kernel.revoke(address, start() + length() - address);
    }

    Quarantine quarantine() {
      return quarantine;
    }

    @Override
    public void free() {
      kernel.unmap(start(), length());
      mapped.decrementAndGet();
    }
  }

  /** Serves at most so many blocks at once, of which a quarter may be released ones. */
  public GuardPages(Kernel kernel, int most) {
    this.kernel = kernel;
    this.most = most;
    this.quarantine = new Quarantine(MOST_BYTES_HELD, Math.max(1, most / 4));
  }

  int most() {
    return most;
  }

  boolean hasRoom() {
    return mapped.get() < most;
  }

  boolean canAlign(long alignment) {
    return alignment <= kernel.pageSize();
  }

  /** At least so many bytes before the fence and after it. Null if there is no room. */
  @Nullable Pages allocate(long before, long after) {
    long front = GuardedHeap.roundUp(before, kernel.pageSize());
    long length = front + GuardedHeap.roundUp(Math.max(1, after), kernel.pageSize());
    long start = mapped.incrementAndGet() <= most ? kernel.map(length) : 0;
    if (start == 0) {
      mapped.decrementAndGet();
      return null;
    }
    return new Pages(start, start + front, length);
  }
}

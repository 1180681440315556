package dev.memwake.internal.heap;

import dev.memwake.format.Fills;
import dev.memwake.internal.ledger.Entry;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The poison in a large freed block. A page that the program never touched takes no memory, and
 * writing poison to it would. So a page of zeroes is left as it is, and must stay zero.
 */
final class SparsePoison {
  private static final int PAGE = 4096;

  private final long headEnd;
  private final long tailStart;

  /**
   * Of the whole pages between the two ends, those with poison. Null if they were not looked at.
   */
  private final @Nullable BitSet poisoned;

  /** Looks at a range of addresses that should have a pattern. */
  interface Check {
    void expect(long from, long to, byte pattern);
  }

  /** Poisons both ends of a block, and if {@code thorough} each used page between them. */
  SparsePoison(Span span, long low, long address, long end, long high, boolean thorough) {
    headEnd = thorough ? (address + 2 * PAGE) & -PAGE : address + Entry.FILLED_END;
    tailStart = Math.max(headEnd, thorough ? end & -PAGE : end - Entry.FILLED_END);
    span.fill(low, headEnd - low, Fills.POISON);
    span.fill(tailStart, high - tailStart, Fills.POISON);
    BitSet pages = thorough ? new BitSet() : null;
    for (int page = 0; pages != null && startOf(page) < tailStart; page++) {
      if (!span.isFilled(startOf(page), PAGE, (byte) 0)) {
        span.fill(startOf(page), PAGE, Fills.POISON);
        pages.set(page);
      }
    }
    poisoned = pages;
  }

  void check(long low, long high, Check check) {
    check.expect(low, headEnd, Fills.POISON);
    for (int page = 0; poisoned != null && startOf(page) < tailStart; page++) {
      check.expect(startOf(page), startOf(page + 1), poisoned.get(page) ? Fills.POISON : 0);
    }
    check.expect(tailStart, high, Fills.POISON);
  }

  private long startOf(int page) {
    return headEnd + (long) page * PAGE;
  }
}

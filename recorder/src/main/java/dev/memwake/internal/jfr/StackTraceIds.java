package dev.memwake.internal.jfr;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import org.jspecify.annotations.Nullable;

/**
 * Spares JFR its own walk of a stack that the ledger has just walked. JFR names each stack by an id
 * that holds for one chunk. The first Allocate event of an origin in a chunk learns that id, and
 * the others are given it. The agent makes JFR's writer ask; without the agent, nothing does.
 */
public final class StackTraceIds {
  private static final int SLOTS = 1 << 12;

  private static final long WALK = -1;
  private static final long NO_STACK = 0;

  /**
   * In place of an origin: the event is late, or the ledger made no walk. JFR is not to make one.
   */
  private static final int UNWALKED = -1;

  /** From the end of one chunk to the start of the next, an id may belong to either. */
  private static final long BETWEEN_CHUNKS = 0;

  private final ThreadLocal<Writing> writing = ThreadLocal.withInitial(Writing::new);

  /** A lossy cache. Races on it are harmless, since its entries are immutable. */
  private final @Nullable Known[] known = new Known[SLOTS];

  private volatile long chunk = BETWEEN_CHUNKS;
  private long lastChunk;

  private record Known(int origin, long chunk, long id) {}

  /** The event that a thread is writing. Its origin is zero if that is no Allocate event. */
  static final class Writing {
    private int origin;
    private long chunk;

    void end() {
      origin = 0;
    }
  }

  /**
   * The id for the event that this thread is writing, or below zero if JFR must walk. If the chunk
   * ends before the event does, JFR writes the event again, and so asks again.
   */
  public long recall() {
    Writing event = writing.get();
    event.chunk = chunk;
    if (event.origin == UNWALKED) {
      return NO_STACK;
    }
    Known hit = known[event.origin & (SLOTS - 1)];
    return hit != null && hit.origin() == event.origin && hit.chunk() == event.chunk
        ? hit.id()
        : WALK;
  }

  /** Takes the id that JFR found after {@link #recall} had none. */
  public void learn(long id) {
    Writing event = writing.get();
    if (event.origin != 0 && event.chunk != BETWEEN_CHUNKS) {
      known[event.origin & (SLOTS - 1)] = new Known(event.origin, event.chunk, id);
    }
  }

  /** Says that this thread's next event is the birth of this block. */
  Writing begin(Entry entry, Origin origin) {
    Writing event = writing.get();
    if (origin.defersEvents() || origin.stack().isHot()) {
      event.origin = UNWALKED;
    } else {
      // A resized block, or one whose callers were left out, may not be at its origin's stack.
      event.origin = !entry.isResized() && origin.stack().hasCallers() ? origin.id() : 0;
    }
    return event;
  }

  synchronized void chunkBegan() {
    chunk = ++lastChunk;
  }

  void chunkEnding() {
    chunk = BETWEEN_CHUNKS;
  }
}

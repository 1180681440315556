package dev.memwake.internal.jfr;

import dev.memwake.event.HotSiteEvent;
import dev.memwake.internal.ledger.Amount;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Origins;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Writes what hot origins have in place of two events for each block: the Allocate events of their
 * survivors, and now and then their totals. The caller must guard it with a lock.
 */
final class HotSiteWriter {
  /** A block that is released sooner gets no event, unless a census comes first. */
  private static final long YOUTH = TimeUnit.SECONDS.toNanos(1);

  /** Totals that barely move are written less often as the run goes on, so it can last weeks. */
  private static final int WRITES_PER_RUN = 128;

  private static final long LONGEST_SILENCE = TimeUnit.SECONDS.toNanos(30);
  private static final long LARGE_MOVE = 1 << 20;

  private final Origins origins;
  private final EventJournal journal;
  private final long start = System.nanoTime();
  private final Map<Origin, Written> written = new HashMap<>();

  private boolean any;

  private record Written(long time, Amount live, Amount allocated) {
    /** Most of a large program's origins have no block from one sample to the next. */
    boolean mayBeStale(Origin origin) {
      return !live.isEmpty() || allocated.blocks() != origin.allocatedBlocks();
    }
  }

  HotSiteWriter(Origins origins, EventJournal journal) {
    this.origins = origins;
    this.journal = journal;
  }

  /** Call it a few times a second. */
  void sample() {
    for (Origin origin : origins.hot()) {
      Written last = written.get(origin);
      if (last == null || origin.isRetired() || last.mayBeStale(origin)) {
        Origin.Tally tally = origin.sample(YOUTH);
        if (last == null || tally.isLast() || isDue(last, tally)) {
          write(tally);
        }
      }
    }
  }

  /** Writes the events that must come before the rows of a census. */
  void writeFor(Origins.Census census) {
    for (Origin.Tally tally : census.tallies()) {
      Origin origin = tally.origin();
      Written last = written.get(origin);
      if (origin.defersEvents() && (last == null || last.mayBeStale(origin))) {
        write(tally);
      }
    }
  }

  /** Whether any block has gone without its events. */
  boolean hasAny() {
    return any;
  }

  private boolean isDue(Written last, Origin.Tally tally) {
    long now = System.nanoTime();
    double move = Math.abs(tally.live().bytes() - last.live().bytes());
    boolean moved = move > 0 || tally.live().blocks() != last.live().blocks();
    return !tally.survivors().isEmpty()
        || move >= Math.max(LARGE_MOVE, last.live().bytes() / 4)
        || (moved && now - last.time() >= Math.min((now - start) / WRITES_PER_RUN, LONGEST_SILENCE))
        // So that a crash, which has no census, leaves the count nearly right.
        || tally.allocated().blocks() > last.allocated().blocks() * 9 / 8;
  }

  private void write(Origin.Tally tally) {
    Origin origin = tally.origin();
    tally.survivors().forEach(entry -> journal.born(entry, origin, tally.census()));
    if (tally.isLast()) {
      written.remove(origin);
      origins.hot().remove(origin);
    } else {
      written.put(origin, new Written(System.nanoTime(), tally.live(), tally.allocated()));
    }
    any = true;
    journal.announce(origin);
    HotSiteEvent event = new HotSiteEvent();
    event.run = journal.run();
    event.origin = origin.id();
    event.blocks = Math.round(tally.live().blocks());
    event.bytes = origin.roundBytes(tally.live().bytes());
    event.allocatedBlocks = Math.round(tally.allocated().blocks());
    event.allocatedBytes = origin.roundBytes(tally.allocated().bytes());
    event.commit();
  }
}

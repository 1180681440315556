package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Follows every block from birth to release, whatever its source, and keeps the faults seen on the
 * way. It has no lock of its own: threads meet only on a shared entry or origin.
 */
public final class Ledger {
  private final Stacks stacks;
  private final Origins origins = new Origins();
  private final Scopes scopes;
  private final Findings findings = new Findings();
  private final Owners owners = new Owners();
  private final Map<String, Gap> gaps = new ConcurrentHashMap<>();
  private final Exit exit = new Exit();
  private final AtomicLong lastId = new AtomicLong();
  private final LongAdder live = new LongAdder();

  private volatile Journal journal = Journal.SILENT;

  public Ledger(Stacks stacks) {
    this.stacks = stacks;
    this.scopes = new Scopes(origins, stacks);
  }

  public void writeTo(Journal journal) {
    this.journal = journal;
  }

  public Stacks stacks() {
    return stacks;
  }

  public Origins origins() {
    return origins;
  }

  public Scopes scopes() {
    return scopes;
  }

  public Exit exit() {
    return exit;
  }

  public Journal.TestSpan beginTest() {
    return journal.testBegan();
  }

  public List<Finding> findings() {
    return findings.all();
  }

  public List<Gap> gaps() {
    return new ArrayList<>(gaps.values());
  }

  /** Every block born later has a greater id. */
  public long lastId() {
    return lastId.get();
  }

  public long liveEntries() {
    return live.sum();
  }

  /** The calling thread and its stack. */
  public Sighting here() {
    return Sighting.onThisThread(stacks.capture());
  }

  /** Notes a birth on the calling thread, of a block that is not sampled. */
  public Birth birth(Nature nature, long size) {
    return birth(nature, size, 1, false, stacks.capture());
  }

  /** Notes a birth. The block counts once an entry made from the result is admitted. */
  public Birth birth(Nature nature, long size, float weight, boolean estimated, Stack stack) {
    boolean sized = size != Entry.UNKNOWN_SIZE;
    Origin origin =
        origins.get(new Origin.Key(stack, nature, sized, estimated, scopes.current(), null));
    return new Birth(
        lastId.incrementAndGet(), origin, Sighting.currentThread(), size, weight, false);
  }

  /**
   * Notes the birth of the block that an entry becomes when it is resized. They share an origin.
   */
  public Birth rebirth(Entry entry, long size, float weight) {
    return new Birth(lastId.incrementAndGet(), entry.origin, entry.thread(), size, weight, true);
  }

  /** Makes the entry live. No other thread may know of it yet. */
  public void admit(Entry entry) {
    Origin origin = entry.origin;
    long census = origin.add(entry);
    Scope scope = origin.scope();
    if (scope != null) {
      if (census == Origin.DROPPED) {
        // Its test ended between the birth and now.
        census = origins.place(entry, origin.key());
        origin = entry.origin;
      }
      scope.noteBirth(entry);
    }
    live.increment();
    journal.born(entry, origin, census);
  }

  /**
   * Ties a block to the object through which it would be released. If that is collected first, the
   * block is a leak or garbage, according to its standing.
   */
  public void watch(Entry entry, Object owner) {
    Owners.Watch watch = owners.watch(owner, entry);
    synchronized (entry) {
      entry.watch = entry.isLive() ? watch : null;
    }
  }

  /** Ends a block's life. Returns false if it had ended already. */
  public boolean release(Entry entry, Sighting at) {
    entry.origin.noteRelease(at.stack());
    if (exit.hasBegun() && at.stack().traits().cleaner()) {
      exit.cleanerReleases.increment();
      if (entry.origin.isCollected() && entry.origin.standing() != Standing.POOL) {
        // The collection that settles reachability must not also hide what it found.
        move(entry, Standing.GARBAGE);
      }
    }
    return end(entry, at);
  }

  /** Ends the life of a block that turns out to have been released unseen. */
  public void writeOff(Entry entry) {
    end(entry, entry.allocated());
  }

  /** The same for a block that C has freed, which it may then do to others from that site. */
  public void writeOffToC(Entry entry) {
    if (end(entry, entry.allocated())) {
      entry.origin.noteReleaseInC();
    }
  }

  private boolean end(Entry entry, Sighting at) {
    Origin origin;
    long census;
    synchronized (entry) {
      if (!entry.isLive()) {
        return false;
      }
      entry.released = at;
      entry.watch = null;
      origin = entry.origin;
      if (exit.hasBegun() && origin.standing() == Standing.GARBAGE) {
        return true;
      }
      census = origin.remove(entry);
    }
    live.decrement();
    Scope scope = origin.scope();
    if (scope != null) {
      scope.noteRelease(entry, at);
      dropIfSpent(origin);
    }
    journal.released(entry, origin, census);
    return true;
  }

  /** Records a fault. A repeat of it on the same block only adds to a count. */
  public void report(Fault fault) {
    Entry entry = fault.entry();
    Finding finding = findings.claim(fault);
    if (finding != null) {
      journal.faulted(fault, finding, finding.addBlock(fault));
    } else if (entry != null && fault.cause() != Cause.DAMAGE && fault.kind() != Kind.LEAK) {
      finding = findings.addRepeat(entry, fault.kind());
    }
    if (finding != null) {
      scopes.blame(finding, fault);
    }
  }

  /**
   * Counts one more fault of a kind that the block has had before, without the cost of a stack.
   * Returns false if the caller must report it: it is the first, or may be a test's first.
   */
  public boolean reportRepeat(Entry entry, Kind kind) {
    return !scopes.isTesting() && findings.addRepeat(entry, kind) != null;
  }

  /** Records a live block as a leak. It stays a finding even if it is released later. */
  public void reportLeak(Entry entry, Cause cause, @Nullable Sighting at) {
    if (entry.origin.isExpectedToLeak()) {
      move(entry, Standing.EXPECTED);
    } else if (entry.isLive() && entry.origin.standing() != Standing.EXCUSED) {
      // A cleaner that runs now does so only because of the collection that settles the exit.
      report(new Fault(Kind.LEAK, exit.hasBegun() ? Cause.EXIT : cause, entry, at, Evidence.NONE));
      move(entry, Standing.LEAKED);
    }
  }

  /** Notes that the owner's release of this block was refused, so that it is no leak as well. */
  public void excuse(Entry entry) {
    if (entry.origin.standing().needsRelease()) {
      move(entry, Standing.EXCUSED);
    }
  }

  /** Reports the blocks whose owners were collected since the last call. */
  public void reportOrphans() {
    for (Entry orphan = owners.nextOrphan(); orphan != null; orphan = owners.nextOrphan()) {
      if (orphan.origin.standing() == Standing.EXPLICIT) {
        reportLeak(orphan, orphan.endsWithOwner() ? Cause.CLEANER : Cause.COLLECTED, null);
      }
      if (orphan.endsWithOwner()) {
        writeOff(orphan);
      } else if (orphan.origin.standing() == Standing.COLLECTED) {
        move(orphan, Standing.GARBAGE);
      }
    }
  }

  /** Records a gap, unless one with this code is open. Returns whether it is new. */
  public boolean openGap(Gap gap) {
    boolean isNew = gaps.putIfAbsent(gap.code(), gap) == null;
    if (isNew) {
      journal.gapOpened(gap);
    }
    return isNew;
  }

  /** Leaves a gap out of later censuses, since what was missing has turned up. */
  public void closeGap(Gap gap) {
    gaps.remove(gap.code());
  }

  /** Records a leak with no event of its own: a flood at exit could push out the last census. */
  void countLeakAtExit(Entry entry) {
    Fault fault = new Fault(Kind.LEAK, Cause.EXIT, entry, null, Evidence.NONE);
    Finding finding = entry.isLive() ? findings.claim(fault) : null;
    if (finding != null) {
      finding.addBlock(fault);
    }
  }

  /** Gives a live block another standing, at most once in its life. */
  public void move(Entry entry, Standing standing) {
    Origin from = entry.origin;
    if (from.holdsMovedBlocks()) {
      return;
    }
    Origin to;
    long census;
    synchronized (entry) {
      if (!entry.isLive() || entry.origin != from) {
        return;
      }
      census = origins.transfer(entry, from.keyFor(standing));
      to = entry.origin;
    }
    journal.moved(entry, from, to, census);
    dropIfSpent(from);
  }

  private void dropIfSpent(Origin origin) {
    Scope scope = origin.scope();
    if (scope != null && !scope.isOpen()) {
      origins.dropIfEmpty(origin);
    }
  }
}

package dev.memwake.internal.ledger;

import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.internal.hot.Heat;
import dev.memwake.internal.hot.HotLines;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Follows every block from birth to release, whatever its source. In a block's ordinary life,
 * threads meet only on its entry and its origin.
 */
public final class Ledger {

  /** More than one, so that the queue of collected owners drains faster than births fill it. */
  private static final int ORPHANS_PER_BIRTH = 2;

  private static final ThreadLocal<Reference<Thread>> THREADS =
      ThreadLocal.withInitial(() -> new WeakReference<>(Thread.currentThread()));

  private static final Reference<Thread> NO_THREAD = new WeakReference<>(null);

  private final Stacks stacks;
  private final HotLines hotLines;
  private final Origins origins;
  private final Findings findings = new Findings(this);
  private final Owners owners = new Owners();
  private final Gaps gaps = new Gaps(this);
  private final IdCounter ids = new IdCounter();
  private Attribution tests = Attribution.NONE;

  private volatile Journal journal = Journal.SILENT;
  private volatile boolean frozen;

  /** Only the events of a block can explain a crash in its pages, so this size has them all. */
  private volatile long inaccessibleFrom = Entry.LARGE + 1;

  /** One in which no line grows hot. */
  public Ledger(Stacks stacks) {
    this(stacks, false);
  }

  public Ledger(Stacks stacks, boolean linesGrowHot) {
    this.stacks = stacks;
    this.hotLines = new HotLines(stacks, linesGrowHot);
    this.origins = new Origins(hotLines);
    stacks.whenUnloaded(origins::retire);
  }

  /** One reference for each thread, which does not keep it and can be a key in its place. */
  public static Reference<Thread> thisThread() {
    return THREADS.get();
  }

  /** Call it before the first birth. */
  public void attributeTo(Attribution tests) {
    this.tests = tests;
  }

  public void writeTo(Journal journal) {
    this.journal = journal;
  }

  public Stacks stacks() {
    return stacks;
  }

  public HotLines hotLines() {
    return hotLines;
  }

  /** Says that a block of any size may get a guard page. */
  public void expectGuardPages() {
    inaccessibleFrom = Long.MIN_VALUE;
  }

  public Origins origins() {
    return origins;
  }

  public Gaps gaps() {
    return gaps;
  }

  Journal journal() {
    return journal;
  }

  public Journal.TestSpan beginTest() {
    return journal.testBegan();
  }

  public Findings findings() {
    return findings;
  }

  Attribution tests() {
    return tests;
  }

  /** Every block born later has a greater id. */
  public long lastId() {
    return ids.checkpoint();
  }

  public long liveEntries() {
    return origins.countLive();
  }

  /** The calling thread and its stack. */
  public Trace here() {
    return Trace.onThisThread(stacks.capture());
  }

  /** The calling thread's trace with its whole stack, which a faulty call always gets. */
  public Trace whole(Trace here) {
    return here.stack().wasWalked() ? here : here();
  }

  /** The same for a release that has just been made, and has turned out to be faulty. */
  public Trace wholeRelease(Entry entry, Trace here) {
    Trace whole = whole(here);
    entry.released = whole;
    return whole;
  }

  /** Notes a birth on the calling thread, of a block that is not sampled. */
  public Birth birth(BlockType type, long size) {
    return birth(type, size, 1, false, stacks.capture());
  }

  /** Notes a birth. The block counts once an entry made from the result is admitted. */
  public Birth birth(BlockType type, long size, float weight, boolean estimated, Stack stack) {
    boolean sized = size != Entry.UNKNOWN_SIZE;
    Attribution.Test test = stack == Stack.SELF_TEST ? null : tests.testFor(stack);
    Origin origin = origins.get(stack, type, sized, estimated, test);
    Heat heat = origin.heat();
    if (heat != null
        && heat.isHot()
        && size < inaccessibleFrom
        && test == null
        && !tests.isTesting()) {
      origin = origins.hotFor(origin);
    }
    long id = ids.next(origin.defersEvents());
    return new Birth(id, origin, THREADS.get(), Trace.currentThread(), size, weight, false);
  }

  /** Notes a birth that no test answers for, on a thread that need not be the calling one. */
  public Birth birthOutsideTests(
      BlockType type, long size, float weight, boolean estimated, Trace at) {
    boolean sized = size != Entry.UNKNOWN_SIZE;
    Origin origin = origins.get(at.stack(), type, sized, estimated, null);
    return new Birth(ids.next(), origin, NO_THREAD, at.thread(), size, weight, false);
  }

  /** Notes the birth of what an entry becomes when it is resized. They share an origin. */
  public Birth rebirth(Entry entry, long size, float weight) {
    return entry.rebirth(ids.next(), size, weight);
  }

  /** Makes the entry live. No other thread may know of it yet. */
  public void admit(Entry entry) {
    Origin origin = entry.origin;
    if (frozen && !origin.isSilent()) {
      return;
    }
    entry.bornAt = origin.defersEvents() ? System.nanoTime() : 0;
    long census = origin.add(entry);
    if (census == Origin.DROPPED) {
      // Its test ended between the birth and now, or a class of the same name was unloaded.
      census = origins.place(entry, origin.key());
      origin = entry.origin;
    }
    Attribution.Test test = origin.test();
    if (test != null) {
      test.noteBirth(entry);
    }
    journal.born(entry, origin, census);
  }

  /**
   * Ties a block to the object through which it would be released. If that is collected first, the
   * block is a leak or garbage, according to its ownership.
   */
  public void watch(Entry entry, Object owner) {
    // One that is released meanwhile keeps its watch, which then finds nothing to report.
    entry.watch = entry.isLive() ? owners.watch(owner, entry) : null;
    reportOrphans(ORPHANS_PER_BIRTH);
  }

  /** Ends a block's life. Returns false if it had ended already. */
  public boolean release(Entry entry, Trace at) {
    if (!entry.isFromThisThread()) {
      entry.origin.noteHandOver(at.stack());
    }
    return end(entry, at);
  }

  /** Ends the life of a block that turns out to have been released unseen. */
  public boolean writeOff(Entry entry) {
    return end(entry, entry.allocated());
  }

  /** Stops counting a block. For its source it stays live, so its release is still a sound one. */
  public void forget(Entry entry) {
    Origin origin = entry.origin;
    long census;
    synchronized (origin) {
      if (!entry.counted || entry.origin != origin || frozen) {
        return;
      }
      entry.watch = null;
      census = origin.remove(entry);
    }
    journal.released(entry, origin, census);
  }

  private boolean end(Entry entry, Trace at) {
    long now = Math.max(entry.id(), ids.now());
    Origin origin;
    long census = Journal.NO_EVENT;
    boolean counted;
    while (true) {
      origin = entry.origin;
      synchronized (origin) {
        if (entry.origin != origin) {
          continue;
        }
        if (!entry.isLive()) {
          return false;
        }
        entry.markReleased(at);
        origin.noteRelease(entry, at, now);
        counted = entry.counted && (!frozen || origin.isSilent());
        if (counted) {
          census = origin.remove(entry);
        }
        break;
      }
    }
    if (counted) {
      Attribution.Test test = origin.test();
      if (test != null) {
        test.noteRelease(entry, at);
      }
      dropIfSpent(origin);
      journal.released(entry, origin, census);
    }
    return true;
  }

  /** Records a live block as a leak. It stays a finding even if it is released later. */
  public void reportLeak(Entry entry, Cause cause, @Nullable Trace at, @Nullable HeldBy holder) {
    Origin origin = entry.origin;
    if (frozen) {
      entry.abandon();
    } else if (origin.isExpectedToLeak()) {
      settle(entry, Fate.EXPECTED_LEAK);
    } else if (entry.isLive() && (!origin.isSettled() || origin.fate() == Fate.REPORTED_LEAK)) {
      findings.report(Fault.leak(entry, cause, at, holder));
      settle(entry, Fate.REPORTED_LEAK);
    }
  }

  /** Records a block whose owner was collected as a leak, if only the program can release it. */
  public void reportDropped(Entry orphan) {
    if (orphan.origin.ownership() == Ownership.PROGRAM && !gaps.isInDoubt(orphan)) {
      reportLeak(
          orphan, orphan.hasCleaner() ? Cause.CLEANER : Cause.COLLECTED, null, HeldBy.NOTHING);
    }
  }

  /** Call it before a release. If the owner is gone by then, it is a cleaner's and comes late. */
  public void reportIfOrphan(Entry entry) {
    if (entry.isOwnerCollected() && entry.origin.ownership() == Ownership.PROGRAM) {
      reportLeak(entry, Cause.CLEANER, null, HeldBy.NOTHING);
    }
  }

  /** Notes that the program tried to release a block, and was refused. */
  public void noteRefusedRelease(Entry entry) {
    if (entry.origin.needsRelease()) {
      settle(entry, Fate.RELEASE_REFUSED);
    }
  }

  /** Notes what has become of a live block. Only the first fate in its life counts. */
  public void settle(Entry entry, Fate fate) {
    Origin from = entry.origin;
    if (from.isSettled() || !entry.counted || frozen) {
      return;
    }
    Origins.Move move = origins.transfer(entry, from, fate);
    if (move != null) {
      journal.born(entry, from, move.censusOfBirth());
      journal.moved(entry, from, move.to(), move.census());
      dropIfSpent(from);
    }
  }

  /** Reports the blocks whose owners were collected since the last call. */
  public void reportOrphans() {
    reportOrphans(Integer.MAX_VALUE);
  }

  /**
   * Fixes the totals as they are, for the verdict at exit. Threads that are still at work go on
   * releasing blocks, which shows that those were in use.
   */
  public void freeze() {
    frozen = true;
  }

  private void reportOrphans(int most) {
    for (int count = 0; count < most; count++) {
      Entry orphan = owners.nextOrphan();
      if (orphan == null) {
        return;
      }
      reportDropped(orphan);
      if (orphan.endsWithOwner()) {
        writeOff(orphan);
      } else if (orphan.origin.ownership() == Ownership.GC) {
        settle(orphan, Fate.OWNER_COLLECTED);
      }
    }
  }

  private void dropIfSpent(Origin origin) {
    Attribution.Test test = origin.test();
    if (origin.retired || (test != null && !test.isOpen())) {
      origins.dropIfEmpty(origin);
    }
  }
}

package dev.memwake.internal.jfr;

import dev.memwake.event.AllocateEvent;
import dev.memwake.event.BadFreeEvent;
import dev.memwake.event.BlockEvent;
import dev.memwake.event.FaultFields;
import dev.memwake.event.FreeEvent;
import dev.memwake.event.GapEvent;
import dev.memwake.event.GuardViolationEvent;
import dev.memwake.event.LeakEvent;
import dev.memwake.event.OriginEvent;
import dev.memwake.event.OutOfMemoryEvent;
import dev.memwake.event.ReclassifyEvent;
import dev.memwake.event.RevokeEvent;
import dev.memwake.event.TestEvent;
import dev.memwake.event.ZombieCallEvent;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Journal;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Trace;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** Writes an event for each change in the ledger, on the thread that made it. */
final class EventJournal implements Journal {
  /** Later blocks of a finding repeat the same stacks, at kilobytes an event. */
  private static final int BLOCKS_WITH_STACKS = 16;

  /** At some 100 bytes of events a block, the disk is looked at for each megabyte or two. */
  private static final int BIRTHS_PER_DISK_CHECK = 1 << 14;

  final StackTexts stacks;
  final DiskSpace disk;
  private final long run;
  private final StackTraceIds stackTraceIds;
  private final LongAdder blockEvents = new LongAdder();
  private final AtomicLong chunk = new AtomicLong();

  EventJournal(long run, StackTraceIds stackTraceIds, DiskSpace disk) {
    this.stacks = new StackTexts(run);
    this.disk = disk;
    this.stackTraceIds = stackTraceIds;
    this.run = run;
  }

  long run() {
    return run;
  }

  long blockEvents() {
    return blockEvents.sum();
  }

  /** Older chunks may roll away, so each origin is described anew. */
  void chunkBegan() {
    chunk.incrementAndGet();
    stacks.startAfresh();
    stackTraceIds.chunkBegan();
  }

  @Override
  public void born(Entry entry, Origin origin, long census) {
    if (census == NO_EVENT) {
      return;
    }
    AllocateEvent event = new AllocateEvent();
    if (event.isEnabled() && isWritten(origin)) {
      if (entry.id() % BIRTHS_PER_DISK_CHECK == 0) {
        disk.check();
      }
      describe(event, entry, origin, census);
      event.delay = entry.delayOfBirth();
      event.address = entry.address();
      event.source = origin.blockType().source();
      StackTraceIds.Writing writing = stackTraceIds.begin(entry, origin);
      try {
        event.commit();
      } finally {
        writing.end();
      }
      blockEvents.increment();
    }
  }

  @Override
  public void released(Entry entry, Origin origin, long census) {
    if (census == NO_EVENT) {
      return;
    }
    FreeEvent event = new FreeEvent();
    if (event.isEnabled() && isWritten(origin)) {
      describe(event, entry, origin, census);
      event.commit();
      blockEvents.increment();
      if (entry.mayBecomeInaccessible()) {
        revoked(entry, origin);
      }
    }
  }

  @Override
  public void moved(Entry entry, Origin from, Origin to, long census) {
    ReclassifyEvent event = new ReclassifyEvent();
    if (event.isEnabled() && isWritten(to)) {
      announce(from);
      describe(event, entry, to, census);
      event.previousOrigin = from.id();
      event.commit();
      blockEvents.increment();
    }
  }

  @Override
  public void faulted(Fault fault, Finding finding, Finding.Totals totals) {
    FaultFields event =
        switch (fault.kind()) {
          case LEAK, GROWTH, CRASH -> new LeakEvent();
          case OUT_OF_MEMORY -> new OutOfMemoryEvent();
          case OVERFLOW, UNDERFLOW, USE_AFTER_FREE -> new GuardViolationEvent();
          case DOUBLE_FREE, INVALID_FREE -> new BadFreeEvent();
          case ZOMBIE_CALL -> new ZombieCallEvent();
        };
    boolean withStacks = totals.entries() <= BLOCKS_WITH_STACKS || fault == finding.first();
    if (event.isEnabled() && (fault == finding.first() || !disk.isLow())) {
      event.run = run;
      Descriptions.fault(event, fault, finding, totals);
      if (withStacks) {
        Descriptions.stacks(event, fault, stacks);
      }
      event.commit();
    }
  }

  @Override
  public void gapOpened(Gap gap) {
    writeGap(gap, 0);
  }

  @Override
  public TestSpan testBegan() {
    TestEvent event = new TestEvent();
    event.begin();
    return (test, usage, clean) -> {
      event.run = run;
      event.test = test;
      event.blocks = usage.blocks();
      event.peakBytes = usage.peakBytes();
      event.clean = clean;
      event.commit();
    };
  }

  void writeGap(Gap gap, long census) {
    GapEvent event = new GapEvent();
    event.run = run;
    event.census = census;
    event.code = gap.code();
    event.message = gap.message();
    event.harmless = !gap.couldHideFinding();
    event.commit();
  }

  private void revoked(Entry entry, Origin origin) {
    Trace released = Objects.requireNonNull(entry.released());
    RevokeEvent event = new RevokeEvent();
    event.run = run;
    event.origin = origin.id();
    event.address = entry.address();
    event.size = entry.size();
    event.freedSite = released.stack().site();
    event.freedBy = released.thread();
    event.freedAt = stacks.of(released);
    event.commit();
  }

  /** One that is left out for lack of room is counted, so that a reader knows it is missing. */
  private boolean isWritten(Origin origin) {
    if (origin.isSilent()) {
      return false;
    }
    boolean low = disk.isLow();
    if (low) {
      blockEvents.increment();
    }
    return !low;
  }

  private void describe(BlockEvent event, Entry entry, Origin origin, long census) {
    announce(origin);
    event.run = run;
    event.block = entry.id();
    event.origin = origin.id();
    event.census = census;
    event.size = entry.size();
    event.weight = entry.weight();
    event.delay = entry.delay();
  }

  /** Describes an origin, unless this chunk has done so. */
  void announce(Origin origin) {
    if (origin.needsAnnouncing(chunk.get())) {
      OriginEvent event = new OriginEvent();
      event.run = run;
      Descriptions.origin(event, origin, stacks);
      event.commit();
    }
  }
}

package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.IntIntHashMap;
import dev.memwake.analyzer.crash.CrashEvidence;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.BlockEvent;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/** One ledger's events as they arrive, before its chunk has ended and they can be put in order. */
final class LedgerEvents {
  static final int TIME = 0;
  static final int BLOCK = 1;
  static final int SIZE = 2;
  static final int WEIGHT_BITS = 3;
  static final int ORIGIN = 4;

  /** The address of an Allocate, or the previous origin of a Reclassify. */
  static final int EXTRA = 5;

  /** Twice the event's type, plus one if a census has already counted it. */
  static final int TYPE = 6;

  static final int CENSUS = 7;

  final List<Origin> origins = new ArrayList<>();
  final TimeOrder pending = new TimeOrder(CENSUS + 1);
  final Queue<Event.HotSite> samples =
      new PriorityQueue<>(Comparator.comparingLong(Event.HotSite::time));
  final Censuses censuses = new Censuses();
  final RecordedFaults faults = new RecordedFaults();
  final Coverage coverage = new Coverage();
  final CrashEvidence crashes = new CrashEvidence();
  final Map<SiteHistory.Key, Event.History> histories = new HashMap<>();

  private final IntIntHashMap indexes = new IntIntHashMap();
  private final long[] row = new long[CENSUS + 1];

  void add(BlockEvent event) {
    coverage.countBlockEvent();
    int index = indexOf(event.origin);
    Origin origin = origins.get(index);
    origin.sized &= event.size != Amount.UNKNOWN;
    double bytes = Math.max(0, event.size) * (double) event.weight;
    boolean counted = censuses.includes(event.census);
    if (!counted) {
      int sign = event.type == BlockEvent.Type.FREE ? -1 : 1;
      censuses.change(event.census, origin, sign * event.weight, sign * bytes);
    }
    if (event.type == BlockEvent.Type.ALLOCATE) {
      origin.allocated.add(event.weight, bytes);
      row[EXTRA] = event.address;
    } else if (event.type == BlockEvent.Type.RECLASSIFY) {
      int previous = indexOf(event.previousOrigin);
      row[EXTRA] = previous;
      if (!counted) {
        censuses.change(event.census, origins.get(previous), -event.weight, -bytes);
      }
    }
    row[TIME] = event.time;
    row[BLOCK] = event.block;
    row[SIZE] = event.size;
    row[WEIGHT_BITS] = Float.floatToRawIntBits(event.weight);
    row[ORIGIN] = index;
    row[CENSUS] = event.census;
    row[TYPE] = 2L * BlockSteps.TYPES.indexOf(event.type) + (counted ? 1 : 0);
    pending.add(row);
  }

  void add(Event.OfRun event) {
    if (event instanceof Event.OriginInfo info) {
      origin(info).describe(info);
      origin(info).state = info.state();
    } else if (event instanceof Event.LiveRow live) {
      addRow(live);
    } else if (event instanceof Event.HotSite sample) {
      addSample(sample);
    } else if (event instanceof Event.PeakRow peak) {
      censuses.peakRow(origin(peak.origin()), peak);
    } else if (event instanceof Event.Fault fault) {
      addFault(fault);
    } else if (event instanceof Event.GapRow gap) {
      coverage.add(gap.gap());
      if (gap.census() > 0) {
        censuses.gap(gap.census());
      }
    } else if (event instanceof Event.CensusEnd end) {
      coverage.add(end);
      censuses.end(end);
    } else if (event instanceof Event.History past) {
      histories.merge(
          new SiteHistory.Key(past.site(), past.source(), past.pool(), past.sized()),
          past,
          (known, next) -> next.end() > known.end() ? next : known);
    } else if (event instanceof Event.RunMark mark) {
      coverage.add(mark);
    } else if (event instanceof Event.Program program) {
      crashes.add(program);
    } else if (event instanceof Event.Revoke revoke) {
      crashes.add(revoke);
    }
  }

  private void addFault(Event.Fault fault) {
    faults.add(fault);
    if (fault.census() > 0) {
      censuses.finding(fault.census(), fault.id());
    }
  }

  private void addSample(Event.HotSite sample) {
    Origin origin = origin(sample.origin());
    origin.hot = true;
    origin.sized &= sample.allocated().sized();
    if (sample.allocated().blocks() > origin.counted.blocks()) {
      origin.counted = sample.allocated();
    }
    samples.add(sample);
  }

  private void addRow(Event.LiveRow live) {
    Origin origin = origin(live.origin());
    boolean known = origin.described();
    origin.describe(live.origin());
    // A row's state is a verdict at the census, and not the state that its blocks were born in.
    if (!known && live.origin().state() != State.POOL) {
      origin.state = State.LIVE;
    }
    origin.sized &= live.amount().sized();
    censuses.row(origin, live);
  }

  Origin origin(int id) {
    return origins.get(indexOf(id));
  }

  private Origin origin(Event.OriginInfo info) {
    return origin(info.origin());
  }

  private int indexOf(int id) {
    int index = indexes.getOrDefault(id, -1);
    if (index < 0) {
      index = origins.size();
      indexes.put(id, index);
      origins.add(new Origin(index));
    }
    return index;
  }
}

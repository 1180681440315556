package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Collects each census's rows until it is whole, and the block events that came after it. */
final class Censuses {
  private static final class Open {
    final Map<Origin, List<Event.LiveRow>> rows = new HashMap<>();
    final Map<Origin, Amount> atPeak = new HashMap<>();
    final Set<Integer> findings = new HashSet<>();
    int rowCount;
    int gaps;
    Event.@Nullable CensusEnd end;

    /** Empty while its closing event or any of its rows is missing. */
    Optional<Census> whole() {
      return end != null
              && rowCount >= end.liveSites()
              && findings.size() >= end.findings()
              && gaps >= end.gaps()
          ? Optional.of(new Census(end, rows, atPeak))
          : Optional.empty();
    }
  }

  private final NavigableMap<Long, Open> open = new TreeMap<>();
  private final NavigableMap<Long, Map<Origin, Tally>> changes = new TreeMap<>();
  private long lastChanged = -1;
  private Map<Origin, Tally> lastChanges = new HashMap<>();
  private @Nullable Census latest;

  void row(Origin origin, Event.LiveRow row) {
    Open census = open(row.census());
    census.rows.computeIfAbsent(origin, unused -> new ArrayList<>()).add(row);
    census.rowCount++;
  }

  void peakRow(Origin origin, Event.PeakRow row) {
    open(row.census()).atPeak.put(origin, row.amount());
  }

  void finding(long census, int finding) {
    open(census).findings.add(finding);
  }

  void gap(long census) {
    open(census).gaps++;
  }

  void end(Event.CensusEnd end) {
    open(end.census()).end = end;
  }

  /** Whether the latest whole census already counts an event that names this one. */
  boolean includes(long census) {
    return latest != null && census <= latest.number();
  }

  /** Files a block event under the first census that includes it. */
  void change(long census, Origin origin, double blocks, double bytes) {
    if (census != lastChanged) {
      lastChanges = changes.computeIfAbsent(census, unused -> new HashMap<>());
      lastChanged = census;
    }
    tallyIn(lastChanges, origin).add(blocks, bytes);
  }

  /** Moves on to the newest whole census, and returns those that are new, oldest first. */
  List<Census> advance() {
    List<Census> newer =
        open.values().stream()
            .flatMap(census -> census.whole().stream())
            .filter(census -> !includes(census.number()))
            .toList();
    for (Census census : newer) {
      latest = census;
      open.headMap(census.number(), true).clear();
    }
    return newer;
  }

  @Nullable Census latest() {
    return latest;
  }

  /** Whether a census after the latest whole one has lost rows. */
  boolean endsBroken() {
    return !open.isEmpty() && !includes(open.lastKey());
  }

  /** What was live before the first event seen: the census, less the events that it includes. */
  Map<Origin, Tally> liveAtFirst(Census census) {
    Map<Origin, Tally> live = sumRows(census);
    for (Map<Origin, Tally> included : changes.headMap(census.number(), true).values()) {
      included.forEach((origin, sum) -> tallyIn(live, origin).add(sum, -1));
    }
    return live;
  }

  /** What is live after the last event seen. Forgets the events that the census includes. */
  Map<Origin, Tally> liveNow(Census census) {
    changes.headMap(census.number(), true).clear();
    Map<Origin, Tally> live = sumRows(census);
    for (Map<Origin, Tally> later : changes.values()) {
      later.forEach(
          (origin, sum) -> {
            // A hot origin's later births have no events, so its releases alone would empty it.
            if (!origin.hot) {
              tallyIn(live, origin).add(sum, 1);
            }
          });
    }
    return live;
  }

  private static Map<Origin, Tally> sumRows(Census census) {
    Map<Origin, Tally> live = new HashMap<>();
    census
        .rows()
        .forEach((origin, rows) -> rows.forEach(row -> tallyIn(live, origin).add(row.amount())));
    return live;
  }

  private static Tally tallyIn(Map<Origin, Tally> tallies, Origin origin) {
    return tallies.computeIfAbsent(origin, unused -> new Tally());
  }

  private Open open(long census) {
    return open.computeIfAbsent(census, unused -> new Open());
  }
}

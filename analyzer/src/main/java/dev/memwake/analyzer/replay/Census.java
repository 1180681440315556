package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.Event;
import java.util.List;
import java.util.Map;

/** A census that has every row. */
record Census(
    Event.CensusEnd event, Map<Origin, List<Event.LiveRow>> rows, Map<Origin, Amount> atPeak) {
  /** Whether it has the whole of a peak. Without one it is still whole. */
  boolean hasPeak() {
    return peakBytes() > 0 && atPeak.size() == event.totals().peakSites();
  }

  long peakBytes() {
    return Amount.sum(atPeak.values(), amount -> amount).knownBytes();
  }

  long number() {
    return event.census();
  }
}

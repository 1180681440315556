package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.event.Event;
import java.util.List;
import java.util.Map;

/** A census that has every row. */
record Census(Event.CensusEnd event, Map<Origin, List<Event.LiveRow>> rows) {
  long number() {
    return event.census();
  }
}

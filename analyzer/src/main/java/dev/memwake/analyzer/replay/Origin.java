package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.State;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.event.Event;
import org.jspecify.annotations.Nullable;

/** The blocks of one run that were born alike, and their running figures. */
final class Origin {
  /** What the recording says of an origin. */
  record Description(
      String site,
      String source,
      @Nullable String type,
      @Nullable String test,
      Trace allocated,
      boolean estimated) {}

  /** For an origin whose own event was lost. */
  static final Description UNDESCRIBED =
      new Description("(unknown)", "unknown", null, null, Trace.NONE, false);

  /** Its place in its run's list of origins. */
  final int index;

  final Tally live = new Tally();
  final Tally allocated = new Tally();

  Description description = UNDESCRIBED;
  State state = State.LIVE;
  boolean sized = true;

  /** Whether the GC frees its blocks. Raw memory turns out so when a cleaner first frees some. */
  boolean collected;

  /** Whether the JVM allocated its blocks for itself, on a stack of the program's. */
  boolean overhead;

  /** The weight of its blocks in the {@link BlockTable}. */
  double listed;

  /** Valid while {@link #peakNumber} is that of the run's peak; see {@link Footprint}. */
  final Tally atPeak = new Tally();

  long peakNumber;
  @Nullable Trend trend;

  Origin(int index) {
    this.index = index;
  }

  void describe(Event.OriginInfo info) {
    collected |= info.collected();
    if (description.allocated().known() || info.site().isEmpty()) {
      return;
    }
    var trace = new Trace(info.thread(), Stack.parse(info.stack(), info.site()));
    description =
        new Description(
            info.site(), info.source(), info.type(), info.test(), trace, info.estimated());

    state = info.state();
  }

  boolean described() {
    return description != UNDESCRIBED;
  }

  Amount liveAmount() {
    return live.amount(sized);
  }
}

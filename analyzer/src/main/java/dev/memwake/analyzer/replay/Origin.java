package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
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

  /** Null unless the last census knew. */
  @Nullable HeldBy heldBy;

  /** The last of the program's code that had its blocks, if none of it allocated them. */
  Trace handled = Trace.NONE;

  /** Whether a search gave it its state at the end, rather than an event on the way. */
  boolean judged;

  boolean sized = true;

  /**
   * Whether the GC frees its blocks. Raw memory turns out so when a cleaner is seen to hold some.
   */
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
    collected |=
        info.collected() || info.state() == State.REACHABLE || info.state() == State.GARBAGE;
    if (description.allocated().known() || info.site().isEmpty()) {
      return;
    }
    var trace = new Trace(info.thread(), Stack.parse(info.stack(), info.site()));
    description =
        new Description(
            info.site(), info.source(), info.type(), info.test(), trace, info.estimated());

    state = info.state();
  }

  /** Takes the verdict of a census's row. */
  void judgeAs(Event.LiveRow row) {
    judged = state != row.origin().state();
    state = row.origin().state();
    heldBy = row.heldBy();
    handled = row.handled();
  }

  /** Moves the blocks of one row to an origin of their own, which is alike in all else. */
  Origin split(int newIndex, Event.LiveRow row) {
    var part = new Origin(newIndex);
    part.description = description;
    part.state = state;
    part.sized = sized;
    part.collected = collected;
    part.peakNumber = peakNumber;
    part.trend = trend;
    part.judgeAs(row);
    part.live.add(
        Math.min(live.blocks, (double) row.amount().blocks()),
        Math.min(live.bytes, (double) row.amount().knownBytes()));
    live.add(part.live, -1);
    if (trend != null) {
      trend.origins.add(part);
    }
    return part;
  }

  String site() {
    return handled.known() ? Frames.method(handled.stack().frames().get(0)) : description.site();
  }

  boolean described() {
    return description != UNDESCRIBED;
  }

  Amount liveAmount() {
    return live.amount(sized);
  }
}

package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.HeldBy;
import dev.memwake.format.SourceNames;
import dev.memwake.format.State;
import org.jspecify.annotations.Nullable;

/** The blocks of one run that were born alike, and their running figures. */
final class Origin {
  /** Its place in its run's list of origins. */
  final int index;

  final Tally live = new Tally();
  final Tally allocated = new Tally();

  BlockOrigin description = BlockOrigin.UNKNOWN;
  State state = State.LIVE;

  /** Null unless the last census knew. */
  @Nullable HeldBy heldBy;

  /** Null unless the last census gave one. */
  @Nullable String reason;

  /** The last of the program's code that had its blocks, if none of it allocated them. */
  Trace handled = Trace.NONE;

  /** Where its blocks count, if it has only a library's hot line. */
  @Nullable String likelySite;

  /** Whether a search gave it its state at the end, rather than an event on the way. */
  boolean judged;

  boolean sized = true;

  /**
   * Whether the GC frees its blocks. For raw memory, that shows once a cleaner is seen to hold
   * some.
   */
  boolean collected;

  /** Whether only its survivors have events, so that its level comes from samples. */
  boolean hot;

  /** What the last sample says that it has allocated, which its events fall short of. */
  Amount counted = Amount.NONE;

  /** Whether the JVM allocated its blocks for itself, on a stack of the program's. */
  boolean overhead;

  /** The weight of its blocks in the {@link BlockTable}. */
  double listed;

  /** Valid while {@link #peakNumber} is that of the run's peak; see {@link Footprint}. */
  final Tally atPeak = new Tally();

  long peakNumber;
  @Nullable SiteTrend trend;

  Origin(int index) {
    this.index = index;
  }

  void describe(Event.OriginInfo info) {
    hot |= info.hot();
    collected |=
        info.collected() || info.state() == State.REACHABLE || info.state() == State.GARBAGE;
    if (description.allocated().known() || info.site().isEmpty()) {
      return;
    }
    var trace = new Trace(info.thread(), Stack.parse(info.stack(), info.site()));
    description =
        new BlockOrigin(
            info.site(), info.source(), info.type(), info.test(), trace, info.estimated());

    state = info.state();
  }

  /** Takes the verdict of a census's row. */
  void judgeAs(Event.LiveRow row) {
    judged = state != row.origin().state();
    state = row.origin().state();
    reason = row.reason();
    heldBy = row.heldBy();
    handled = row.handled();
    likelySite = row.likelySite();
  }

  /** An origin with no blocks yet that is alike in all else, for blocks with another verdict. */
  Origin sibling(int newIndex) {
    var sibling = new Origin(newIndex);
    sibling.description = description;
    sibling.state = state;
    sibling.sized = sized;
    sibling.collected = collected;
    sibling.peakNumber = peakNumber;
    sibling.trend = trend;
    if (trend != null) {
      trend.origins.add(sibling);
    }
    return sibling;
  }

  /** Moves up to this much of its live total. */
  void transfer(Origin to, double blocks, double bytes) {
    double movedBlocks = Math.min(live.blocks, blocks);
    double movedBytes = Math.min(live.bytes, bytes);
    to.live.add(movedBlocks, movedBytes);
    live.add(-movedBlocks, -movedBytes);
  }

  SiteHistory.Blocks liveBlocks() {
    return blocks(liveAmount());
  }

  SiteHistory.Blocks blocks(Amount amount) {
    return new SiteHistory.Blocks(description, state, heldBy, handled, likelySite, amount, judged);
  }

  String site() {
    return liveBlocks().site();
  }

  /** A class loader survives young collections as garbage too, and so do its classes. */
  boolean outlivesCollections() {
    return SourceNames.endsWithALoader(description.source());
  }

  boolean described() {
    return description != BlockOrigin.UNKNOWN;
  }

  Amount allocatedAmount() {
    Amount byEvents = allocated.amount(sized);
    return counted.blocks() > byEvents.blocks() ? counted : byEvents;
  }

  Amount liveAmount() {
    return live.amount(sized);
  }
}

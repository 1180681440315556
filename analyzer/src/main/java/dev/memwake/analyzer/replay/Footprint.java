package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.format.State;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One run's live memory as it moves through time: its peak, its timeline and its trends. */
final class Footprint {
  final long start;

  private final Map<String, Curve> bySource = new TreeMap<>();
  private final Map<String, Curve> unsizedBySource = new TreeMap<>();
  private final Map<SiteHistory.Key, SiteTrend> trends = new LinkedHashMap<>();
  private double bytes;
  private double blocks;
  private double peakBytes;
  private double peakBlocks;
  private long peakTime;
  private long peakNumber;

  /** That of the peak which a census gave. */
  private long givenPeakNumber = -1;

  Footprint(long start) {
    this.start = start;
    peakTime = start;
  }

  void move(Origin origin, long time, double moreBlocks, double moreBytes) {
    // Copying every origin at each new peak would be quadratic. Instead an origin saves its figures
    // when it first changes after one.
    if (origin.peakNumber != peakNumber) {
      origin.atPeak.set(origin.live);
      origin.peakNumber = peakNumber;
    }
    SiteTrend trend = trendOf(origin, time);
    if (trend != null) {
      trend.floor.move(time, trend.measure(moreBlocks, moreBytes));
      trend.sourceCeiling.move(time, moreBytes);
      countIfUnsized(trend.key, time, moreBlocks);
    }
    origin.live.add(moreBlocks, moreBytes);
    blocks += moreBlocks;
    bytes += moreBytes;
    if (time < start || bytes > peakBytes || (peakBytes == 0 && blocks > peakBlocks)) {
      peakBytes = bytes;
      peakBlocks = blocks;
      peakTime = Math.max(start, time);
      peakNumber++;
    }
  }

  /** Moves origins to the figures of a census. */
  void correct(Collection<Origin> origins, Map<Origin, Tally> truth, long time) {
    var none = new Tally();
    // Falls go first, so that the total passes through no false peak.
    for (boolean falls : new boolean[] {true, false}) {
      for (Origin origin : origins) {
        Tally target = truth.getOrDefault(origin, none);
        double moreBlocks = Math.max(0, target.blocks) - origin.live.blocks;
        double moreBytes = Math.max(0, target.bytes) - origin.live.bytes;
        if ((moreBlocks != 0 || moreBytes != 0) && (moreBytes < 0) == falls) {
          move(origin, time, moreBlocks, moreBytes);
          noteDrift(origin.trend, time, moreBlocks, moreBytes);
        }
      }
    }
  }

  /** Takes a census's word for the peak, which samples may have missed or overshot. */
  void correctPeak(Collection<Origin> origins, Census census) {
    givenPeakNumber = ++peakNumber;
    peakTime = Math.min(census.event().end(), census.event().totals().peakAt());
    peakBytes = census.peakBytes();
    for (Origin origin : origins) {
      origin.atPeak.set(new Tally());
      origin.atPeak.add(census.atPeak().getOrDefault(origin, Amount.NONE));
      origin.peakNumber = peakNumber;
    }
  }

  boolean hasGivenPeak() {
    return givenPeakNumber == peakNumber;
  }

  Amount atPeak(Origin origin) {
    return (origin.peakNumber == peakNumber ? origin.atPeak : origin.live).amount(origin.sized);
  }

  double peakBytes() {
    return peakBytes;
  }

  long peakTime() {
    return peakTime;
  }

  Collection<SiteTrend> trends() {
    return trends.values();
  }

  Map<String, Curve> bySource() {
    return bySource;
  }

  Map<String, Curve> unsizedBySource() {
    return unsizedBySource;
  }

  private void countIfUnsized(SiteHistory.Key site, long time, double moreBlocks) {
    if (!site.sized()) {
      unsizedBySource
          .computeIfAbsent(site.source(), unused -> Curve.ceiling(start))
          .move(time, moreBlocks);
    }
  }

  private void noteDrift(
      @Nullable SiteTrend trend, long time, double moreBlocks, double moreBytes) {
    if (trend != null && time > start) {
      trend.drift = Math.max(trend.drift, Math.abs(trend.measure(moreBlocks, moreBytes)));
    }
  }

  private @Nullable SiteTrend trendOf(Origin origin, long time) {
    if (origin.trend == null && origin.described()) {
      BlockOrigin about = origin.description;
      var key =
          new SiteHistory.Key(
              about.site(),
              about.source(),
              origin.state == State.POOL || origin.overhead,
              origin.sized);

      Curve ceiling = bySource.computeIfAbsent(about.source(), unused -> Curve.ceiling(start));
      SiteTrend trend = trends.computeIfAbsent(key, unused -> new SiteTrend(key, start, ceiling));
      trend.origins.add(origin);
      trend.floor.move(time, trend.measure(origin.live.blocks, origin.live.bytes));
      ceiling.move(time, origin.live.bytes);
      countIfUnsized(key, time, origin.live.blocks);
      origin.trend = trend;
    }
    return origin.trend;
  }
}

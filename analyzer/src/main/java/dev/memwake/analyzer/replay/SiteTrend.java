package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.growth.SiteHistory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one site's memory moved, in bytes, or in blocks where its sizes are unknown. */
final class SiteTrend {
  final SiteHistory.Key key;
  final List<Origin> origins = new ArrayList<>();
  final Curve floor;

  /** The timeline of the site's source, which it shares with other sites. */
  final Curve sourceCeiling;

  /** The largest correction that a census had to make to the level, for lost events. */
  double drift;

  /** The squares of the blocks freed, summed by the number of bits in their lifetimes. */
  private final double[] freedSquares = new double[Long.SIZE + 1];

  private final long start;
  private @Nullable Curve deadSeenAlive;

  SiteTrend(SiteHistory.Key key, long start, Curve sourceCeiling) {
    this.key = key;
    this.start = start;
    this.sourceCeiling = sourceCeiling;
    floor = Curve.floor(start);
  }

  boolean collected() {
    return origins.stream().anyMatch(origin -> origin.collected);
  }

  double measure(double blocks, double bytes) {
    return key.sized() ? bytes : blocks;
  }

  void noteFree(long lifetime, double blocks, double bytes) {
    double measure = measure(blocks, bytes);
    freedSquares[Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, lifetime))] += measure * measure;
  }

  /** The variance that blocks give the level by chance, if they come and go and live this long. */
  double turnover(long lifetime) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(lifetime);
    return 2 * Arrays.stream(freedSquares, bits + 1, freedSquares.length).sum();
  }

  /** Of the blocks that the GC has found dead, how much earlier collections had seen alive. */
  Curve deadSeenAlive() {
    if (deadSeenAlive == null) {
      deadSeenAlive = Curve.ofSpans(start);
    }
    return deadSeenAlive;
  }
}

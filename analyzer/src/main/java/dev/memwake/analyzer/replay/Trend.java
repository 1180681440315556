package dev.memwake.analyzer.replay;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one site's memory moved, in bytes, or in blocks where its sizes are unknown. */
final class Trend {
  /** A pool is memory that the program did not ask for: a pool's capacity, or the JVM's own. */
  record Key(String site, String source, boolean pool, boolean sized) {}

  final Key key;
  final List<Origin> origins = new ArrayList<>();
  final Curve floor;

  /** The timeline of the site's source, which it shares with other sites. */
  final Curve sourceCeiling;

  /** The most that lost events put the level out by, as a census showed. */
  double drift;

  /** The squares of the blocks freed, summed by the number of bits in their lifetimes. */
  private final double[] freedSquares = new double[Long.SIZE + 1];

  private final long start;
  private @Nullable Curve seenAlive;

  Trend(Key key, long start, Curve sourceCeiling) {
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

  /** For blocks that the GC frees: what was certainly reachable, since a collection said so. */
  Curve seenAlive() {
    if (seenAlive == null) {
      seenAlive = Curve.ofSpans(start);
    }
    return seenAlive;
  }
}

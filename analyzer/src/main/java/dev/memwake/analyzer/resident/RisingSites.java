package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.growth.Rise;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.format.SourceNames;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The sites that rose in step with the process's native memory. That rise is the proof which their
 * blocks lack: those are samples, or were tracked only lately, or have no size.
 */
final class RisingSites {
  private static final long SHORTEST_WATCH = TimeUnit.SECONDS.toNanos(2);
  private static final double LEAST_SHARE = 0.2;
  static final int TIMES_THE_NOISE = 3;
  private static final int FEWEST_HANDLES = 16;

  /** For the error of the samples, both the site's and the process's. */
  private static final double MOST_SHARE = 2;

  private final List<SiteHistory> sites;
  private final Rise rise;
  private final long watchedFrom;
  private final double processGain;
  private final double mostMalloced;

  /**
   * Takes the process's rise, and its figures from the time when malloc was tracked as well.
   *
   * @param mostMalloced what its blocks in use can have gained, written or not
   */
  RisingSites(
      List<SiteHistory> sites,
      Rise rise,
      long watchedFrom,
      double processGain,
      double mostMalloced) {
    this.sites = sites;
    this.rise = rise;
    this.watchedFrom = watchedFrom;
    this.processGain = processGain;
    this.mostMalloced = mostMalloced;
  }

  /**
   * Those whose mallocs are a large share of the rise. A site that seems to gain far more than the
   * process did is replacing blocks from before the tracking began, or has frees that go unseen.
   */
  List<SiteHistory> ofMalloc() {
    if (rise.end() - watchedFrom < SHORTEST_WATCH) {
      return List.of();
    }
    return sites.stream()
        .filter(site -> SourceNames.isProfiled(site.key().source()))
        .filter(
            site -> {
              double gain = site.floors().gainSince(watchedFrom);
              return gain > TIMES_THE_NOISE * site.noise()
                  && gain * TrackedMemory.bytesTakenPerByte(site) >= LEAST_SHARE * processGain
                  && gain <= MOST_SHARE * mostMalloced
                  && site.floors().risesThroughout(watchedFrom);
            })
        .toList();
  }

  /** The process's rise, at the pace of a site of {@link #ofMalloc}. */
  Rise riseOf(SiteHistory site) {
    double gain = site.floors().gainSince(watchedFrom);
    double perSecond = gain * 1e9 / (double) (rise.end() - watchedFrom);
    return new Rise(gain, perSecond, rise.onset(), watchedFrom, rise.end(), rise.separateRises());
  }

  /** The site that gained the most handles of unknown size. */
  Optional<SiteHistory> ofHandles() {
    long from = rise.judgedFrom();
    return sites.stream()
        .filter(site -> !site.key().sized() && hasNativeMemory(site.key().source()))
        .filter(site -> site.floors().gainSince(from) >= FEWEST_HANDLES)
        .filter(site -> site.floors().risesThroughout(from))
        .max(Comparator.comparingDouble(site -> site.floors().gainSince(from)));
  }

  /** What threads and class loaders take is in other parts of resident size. */
  private static boolean hasNativeMemory(String source) {
    return !source.equals(SourceNames.THREAD) && !source.equals(SourceNames.CLASS_LOADER);
  }
}

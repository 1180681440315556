package dev.memwake.internal.blackbox;

import dev.memwake.format.Floors;
import dev.memwake.internal.jfr.Outlook.History;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Follows each site's live memory from second to second. It says which sites are worth a search,
 * and remembers their past. Whether a rise is a finding is for the analyzer to judge.
 */
final class SiteLevels {
  /** What a handle of unknown size counts for, beside bytes. */
  private static final int HANDLE_BYTES = 512;

  /** As the analyzer's least growth. */
  private static final int LEAST_GAIN = 16 << 10;

  /** A site that breaks new ground in fewer seconds than this has only been set up. */
  private static final int FEWEST_RISES = 3;

  private static final int MOST_HISTORIES = 200;
  private static final int REFRESH_SECONDS = 1800;
  private static final int DAY_SECONDS = 86_400;

  /** As the analyzer groups blocks to judge growth. Its level is in bytes if it is sized. */
  record Site(String name, String source, boolean pool, boolean sized) {
    static Site of(Origin origin) {
      return new Site(
          origin.stack().site(),
          origin.blockType().source(),
          origin.ownership() == Ownership.LIBRARY,
          origin.isSized());
    }
  }

  private static final class Level {
    final Floors floors = new Floors();
    double last;

    /** The highest level that has lasted from one second to the next. */
    double high;

    double highAtSearch;
    int rises;

    boolean hasGrown() {
      return rises >= FEWEST_RISES && high >= LEAST_GAIN;
    }
  }

  private final Map<Site, Level> levels = new HashMap<>();
  private final long mostSites;
  private long second;
  private long searchedAt;
  private long grewAt;

  /** Each site takes about a kilobyte of heap. */
  SiteLevels(long mostSites) {
    this.mostSites = mostSites;
  }

  static Map<Site, Double> measure(List<Origin> origins) {
    Map<Site, Double> now = new HashMap<>();
    for (Origin origin : origins) {
      if (origin.liveCount() > 0 && !origin.isSilent()) {
        double level = origin.isSized() ? origin.liveBytes() : origin.liveBlocks();
        now.merge(Site.of(origin), level, Double::sum);
      }
    }
    return now;
  }

  synchronized void add(long secondOfRun, Map<Site, Double> now) {
    second = secondOfRun;
    for (Site site : now.keySet()) {
      if (levels.size() < mostSites) {
        levels.computeIfAbsent(site, unused -> new Level());
      }
    }
    levels.forEach(
        (site, level) -> {
          double value = now.getOrDefault(site, 0.0);
          level.floors.add(secondOfRun, value);
          double bytes = site.sized() ? value : value * HANDLE_BYTES;
          if (Math.min(bytes, level.last) > level.high) {
            level.high = Math.min(bytes, level.last);
            level.rises++;
          }
          level.last = bytes;
        });
  }

  /** The sum of the sites' highest levels, which rises only while one breaks new ground. */
  synchronized double ground() {
    return levels.values().stream().mapToDouble(level -> level.high).sum();
  }

  /**
   * Whether a site has outgrown the last search by an eighth, in size or in the run's time. A leak
   * under a daily cycle breaks new ground only once a day, so searches go on for that long.
   */
  synchronized boolean needsSearch() {
    return isOutgrown()
        || (second - searchedAt >= REFRESH_SECONDS
            && second - grewAt <= Math.min(DAY_SECONDS, grewAt));
  }

  private boolean isOutgrown() {
    boolean old = second - searchedAt >= Math.min(second / 8, REFRESH_SECONDS);
    return levels.values().stream()
        .filter(level -> level.hasGrown() && level.high - level.highAtSearch >= LEAST_GAIN)
        .anyMatch(level -> old || level.high > level.highAtSearch * 9 / 8);
  }

  /** Notes that a search begins, and returns the sites that have grown. */
  synchronized Set<Site> beginSearch() {
    grewAt = isOutgrown() ? second : grewAt;
    searchedAt = second;
    levels.values().forEach(level -> level.highAtSearch = level.high);
    return levels.entrySet().stream()
        .filter(each -> each.getValue().hasGrown())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** Of the sites that have moved most. */
  synchronized List<History> history() {
    Map<Site, Double> ranges = new HashMap<>();
    levels.forEach(
        (site, level) ->
            ranges.put(site, level.floors.range() * (site.sized() ? 1 : HANDLE_BYTES)));
    return levels.entrySet().stream()
        .sorted(Comparator.comparingDouble(each -> -ranges.getOrDefault(each.getKey(), 0.0)))
        .limit(MOST_HISTORIES)
        .map(each -> history(each.getKey(), each.getValue().floors))
        .toList();
  }

  private History history(Site site, Floors floors) {
    long span = TimeUnit.SECONDS.toNanos(second);
    return new History(site.name(), site.source(), site.pool(), site.sized(), span, floors.text());
  }
}

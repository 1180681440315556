package dev.memwake.internal.blackbox;

import java.time.Duration;

/**
 * When the file is out of date, if nothing has asked for it: soon while memory breaks new ground,
 * and otherwise more seldom as the run gets older. Times are nanoseconds since the run began.
 */
final class WriteRule {
  private static final long SHORTEST_PAUSE = Duration.ofSeconds(2).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofMinutes(15).toNanos();
  private static final long LONGEST_PAUSE_FOR_COST = Duration.ofSeconds(20).toNanos();
  private static final int PAUSE_PER_COST = 25;
  private static final long LEAST_TRACKED_GAIN = 64 << 10;
  private static final long LEAST_RESIDENT_GAIN = 4 << 20;
  private static final int SHARE_OF_LEVEL = 128;

  private long writtenAt;
  private long leastPause = SHORTEST_PAUSE;
  private double tracked;
  private double resident;

  boolean isDue(long now, double trackedNow, double residentNow) {
    long pause = now - writtenAt;
    return pause >= leastPause
        && (pause >= Math.min(writtenAt / 2, LONGEST_PAUSE)
            || hasRisen(tracked, trackedNow, LEAST_TRACKED_GAIN)
            || hasRisen(resident, residentNow, LEAST_RESIDENT_GAIN));
  }

  void noteWritten(long began, long cost, double trackedNow, double residentNow) {
    writtenAt = began;
    long forCost = Math.min(PAUSE_PER_COST * cost, LONGEST_PAUSE_FOR_COST);
    leastPause = Math.max(SHORTEST_PAUSE, forCost);
    tracked = Math.max(tracked, trackedNow);
    resident = Math.max(resident, residentNow);
  }

  private static boolean hasRisen(double before, double now, long least) {
    return now - before >= Math.max((double) least, before / SHARE_OF_LEVEL);
  }
}

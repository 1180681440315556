package dev.memwake.analyzer.growth;

import java.time.Duration;

/**
 * A level's growth from its onset. Times are nanoseconds since the epoch.
 *
 * @param gain what the level gained from {@code judgedFrom} on, without any one-time jump
 * @param judgedFrom the start of the stretch that passed the rule, after warm-up
 * @param separateRises in how many of that stretch's steps of time the level rose
 */
public record Rise(
    double gain, double perSecond, long onset, long judgedFrom, long end, int separateRises) {
  public Duration duration() {
    return Duration.ofNanos(end - onset);
  }
}

package dev.memwake.analyzer.model;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How fast a site grew, and when.
 *
 * @param perSecond bytes, or blocks if the site's sizes are unknown
 * @param began the time from the start of the recording to the onset
 * @param over the time for which it was seen to rise
 */
public record Growth(double perSecond, Duration began, Duration over, @Nullable Ages ages) {
  public Growth atRate(double rate) {
    return new Growth(rate, began, over, ages);
  }
}

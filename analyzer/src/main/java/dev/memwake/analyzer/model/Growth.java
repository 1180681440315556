package dev.memwake.analyzer.model;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How fast a site grew.
 *
 * @param perSecond bytes, or blocks if the site's sizes are unknown
 * @param over the time for which it was seen to rise
 */
public record Growth(double perSecond, Duration over, @Nullable Ages ages) {}

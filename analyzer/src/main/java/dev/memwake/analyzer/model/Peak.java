package dev.memwake.analyzer.model;

import java.time.Duration;
import java.util.List;

/**
 * The most bytes that were live at once. For several runs it is the sum of their peaks.
 *
 * @param at the time since the start of the recording, of the largest run's peak
 * @param estimated whether blocks were sampled or events lost
 * @param sites what made it, largest first
 */
public record Peak(Amount amount, Duration at, boolean estimated, List<Site> sites) {
  /** One site's part of the peak. */
  public record Site(String site, String location, String source, Amount amount) {}
}

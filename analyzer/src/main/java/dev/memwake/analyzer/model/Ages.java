package dev.memwake.analyzer.model;

import java.time.Duration;

/**
 * How old some live blocks were when the recording ended.
 *
 * @param blocks how many of them have their birth in the recording; the ages are of these
 */
public record Ages(long blocks, Duration youngest, Duration median, Duration oldest) {}

package dev.memwake.analyzer.model;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Memory over time, in at most 256 equal steps from the start of the recording.
 *
 * @param bytesBySource the most live bytes of each source during each step
 * @param resident the most resident bytes during each step; empty if the recording has none
 */
public record Timeline(Duration step, Map<String, List<Long>> bytesBySource, List<Long> resident) {}

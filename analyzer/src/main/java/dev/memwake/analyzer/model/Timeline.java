package dev.memwake.analyzer.model;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Memory over time, in at most 256 equal steps from the start of the recording.
 *
 * @param bytesBySource the most live bytes of each source during each step
 * @param resident the largest sample of each step, from the process that {@link Resident}
 *     describes; empty if the recording has none
 */
public record Timeline(
    Duration step, Map<String, List<Long>> bytesBySource, List<Resident.Sample> resident) {}

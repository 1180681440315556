package dev.memwake.analyzer.model;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Memory over time, in at most 256 equal steps from the start of the recording.
 *
 * @param bytesBySource the most live bytes of each source during each step
 * @param unsizedBlocksBySource the same for the count of blocks whose size is unknown
 * @param resident the largest sample of each step, from the process that {@link Resident}
 *     describes; empty if the recording has none
 */
public record Timeline(
    Duration step,
    Map<String, List<Long>> bytesBySource,
    Map<String, List<Long>> unsizedBlocksBySource,
    List<Resident.Sample> resident) {}

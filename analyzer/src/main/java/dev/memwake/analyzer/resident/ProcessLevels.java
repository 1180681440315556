package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.growth.Levels;
import dev.memwake.analyzer.model.event.Event.ResidentParts;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;

/** A process's samples up to the end of the program's own work, as levels for the growth rule. */
final class ProcessLevels {
  static final int FEWEST_SAMPLES = 8;

  private static final int STEPS = 200;

  final NavigableMap<Long, ResidentParts> samples;

  /** Since when malloc has been tracked without a break, or never if it is not at the end. */
  final long mallocSince;

  private final ProcessSamples process;

  ProcessLevels(ProcessSamples process, long until) {
    this.process = process;
    samples = process.samplesUntil(until);
    mallocSince =
        samples.descendingMap().entrySet().stream()
            .takeWhile(sample -> sample.getValue().malloc().isTracking())
            .mapToLong(Map.Entry::getKey)
            .min()
            .orElse(Long.MAX_VALUE);
  }

  boolean hasEnoughSamples() {
    return samples.size() >= FEWEST_SAMPLES;
  }

  boolean hasParts() {
    return hasEnoughSamples()
        && samples.values().stream().allMatch(ResidentParts::isolatesNativeMemory);
  }

  /** Native memory without Memwake's own. */
  Levels programs() {
    return of(sample -> sample.nativeMemory() - sample.nativeOverhead());
  }

  Levels freeSpace() {
    return overTheSamples(process::estimatedMallocFree);
  }

  ResidentParts sampleAt(long time) {
    return samples.floorEntry(time).getValue();
  }

  Levels of(ToLongFunction<ResidentParts> figure) {
    return overTheSamples(time -> ProcessSamples.interpolate(samples, time, figure));
  }

  Levels overTheSamples(LongUnaryOperator figureAt) {
    return between(samples.firstKey(), samples.lastKey(), figureAt);
  }

  /** Each step has its lowest sample, so that brief peaks do not count. */
  Levels between(long start, long end, LongUnaryOperator figureAt) {
    double[] values = new double[STEPS + 1];
    long before = start;
    for (int step = 0; step <= STEPS; step++) {
      // Rounding, or a damaged recording's times, must not lead out of the range.
      long nominal = start + Math.round((end - start) * (step / (double) STEPS));
      long time = Math.max(before, Math.min(end, nominal));
      long lowest = figureAt.applyAsLong(time);
      for (long sampled : samples.subMap(before, false, time, false).keySet()) {
        lowest = Math.min(lowest, figureAt.applyAsLong(sampled));
      }
      values[step] = (double) lowest;
      before = time;
    }
    return new Levels(start, end, values);
  }
}

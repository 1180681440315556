package dev.memwake.analyzer.model;

import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How old some live blocks were when the recording ended.
 *
 * @param blocks how many of them have their birth in the recording; the ages are of these
 */
public record Ages(long blocks, Duration youngest, Duration median, Duration oldest) {
  /** Sorts these ages in nanoseconds. Null if there are none. */
  public static @Nullable Ages of(long[] nanos) {
    if (nanos.length == 0) {
      return null;
    }
    Arrays.sort(nanos);
    return new Ages(
        nanos.length,
        Duration.ofNanos(nanos[0]),
        Duration.ofNanos(nanos[nanos.length / 2]),
        Duration.ofNanos(nanos[nanos.length - 1]));
  }
}

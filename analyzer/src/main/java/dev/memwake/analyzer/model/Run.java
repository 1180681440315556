package dev.memwake.analyzer.model;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One ledger, or one JVM under async-profiler.
 *
 * @param pid zero if the recording does not say
 * @param limit only if it was killed, and had one
 * @param allocated the blocks whose birth is in the recording
 */
public record Run(
    String id,
    Tracker tracker,
    long pid,
    Instant start,
    Duration duration,
    Ending ending,
    @Nullable Limit limit,
    Amount allocated) {

  /** The size at which the process was to be killed, and what counted against that at the last. */
  public record Limit(long bytes, long usedBytes) {}

  /** What watched the blocks. */
  public enum Tracker {
    AGENT,
    LIBRARY,
    ASYNC_PROFILER
  }

  /** How things stood when the recording ended. */
  public enum Ending {
    EXITED,
    RUNNING,
    CRASHED,
    /** Its file was kept up to date, and never ended. The process may also be running yet. */
    KILLED,
    /** The recording stops short: the process was killed, or the file is damaged. */
    UNKNOWN
  }
}

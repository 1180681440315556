package dev.memwake.internal.process;

import java.lang.management.ManagementFactory;

/**
 * What the recorder's own work costs. Time on the clock would count the waits of a busy machine.
 */
public final class ThreadCpu {
  private ThreadCpu() {}

  /** Only its differences count. It is the clock's time where the JVM does not measure threads. */
  public static long nanos() {
    try {
      long used = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      return used < 0 ? System.nanoTime() : used;
    } catch (RuntimeException | LinkageError absent) {
      return System.nanoTime();
    }
  }
}

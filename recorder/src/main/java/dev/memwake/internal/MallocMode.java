package dev.memwake.internal;

/** When the agent tracks {@code malloc} inside native libraries and the JVM. */
public enum MallocMode {
  /** By sample, for as long as the process grows by memory that no other source explains. */
  AUTO,
  /** From the start of each recording. */
  ON,
  OFF
}

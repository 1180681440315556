package dev.memwake.internal;

/** What happens at a faulty call, once the fault is recorded. */
public enum OnError {
  RECORD,
  THROW,
  ABORT
}

package dev.memwake.internal.ledger;

/** What has happened to a live block that makes its holder irrelevant. */
public enum Fate {
  /** It has been recorded as a leak, and stays one even if it is released later. */
  REPORTED_LEAK,
  /** Its test said that it would outlive the test. */
  EXPECTED_LEAK,
  /** The GC is to free it, and has found its owner dead. */
  OWNER_COLLECTED,
  /** The program tried to release it, in a way that was refused as a fault. */
  RELEASE_REFUSED,
  /** The program has said that it must never be released. */
  UNRELEASABLE,
  /** A thread-local had it when its thread ended. */
  KEPT_BY_THREAD_LOCAL,
  /** A connection or a task had it when its event loop was stopped. */
  CUT_OFF_BY_SHUTDOWN
}

package dev.memwake.internal.ledger;

/** Hears of each change in a ledger, outside its locks. A census number says when it counts. */
public interface Journal {
  /** For as long as Flight Recorder is not up. */
  Journal SILENT = new Journal() {};

  /** In place of a census, for a step of a hot origin's young block, which is only counted. */
  long NO_EVENT = -2;

  default void born(Entry entry, Origin origin, long census) {}

  default void released(Entry entry, Origin origin, long census) {}

  default void moved(Entry entry, Origin from, Origin to, long census) {}

  default void faulted(Fault fault, Finding finding, Finding.Totals totals) {}

  default void gapOpened(Gap gap) {}

  default TestSpan testBegan() {
    return (test, usage, clean) -> {};
  }

  /** Hears how a test ended. */
  interface TestSpan {
    void end(String test, Usage usage, boolean clean);
  }
}

package dev.memwake.event;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.StackTrace;

/** What every event has. It takes no stack unless its class asks for one. */
@Category("Memwake")
@StackTrace(false)
public abstract class MemwakeEvent extends Event {
  /** The version of this package's format, as {@link RunEvent} states it. */
  public static final int FORMAT = 3;

  /** A size or an offset that is not known. JFR's tools show it as N/A. */
  public static final long UNKNOWN = Long.MIN_VALUE;

  @Label("Run")
  @Description("Names the ledger that wrote the event. Every other id is unique within its run.")
  public long run;
}

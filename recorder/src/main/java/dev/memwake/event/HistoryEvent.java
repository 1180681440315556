package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** Stands in for the chunks that the file of {@code file=} has no room for. */
@Name("memwake.History")
@Label("History")
@Description("How one site's live memory has moved since the run began")
public final class HistoryEvent extends MemwakeEvent {
  @Label("Site")
  public String site = "";

  @Label("Source")
  public String source = "";

  @Label("Pool")
  @Description("Whether the blocks are capacity that a library holds")
  public boolean pool;

  @Label("Sized")
  @Description("Whether the levels are bytes, rather than blocks")
  public boolean sized;

  @Label("Span")
  @Description("From the start of the first step until now")
  @Timespan
  public long span;

  @Label("Floors")
  @Description("The lowest level in each equal step of time, with spaces between them")
  public String floors = "";
}

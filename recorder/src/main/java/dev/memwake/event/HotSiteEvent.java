package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;

/** Stands in for the Allocate and Free events of a hot origin's short lives. */
@Name("memwake.HotSite")
@Label("Hot Site")
@Description("The totals of an origin whose blocks get events only if they survive")
@Period("200 ms")
public final class HotSiteEvent extends MemwakeEvent {
  @Label("Origin")
  public int origin;

  @Label("Live Blocks")
  public long blocks;

  @Label("Live Bytes")
  @DataAmount
  public long bytes;

  @Label("Blocks Allocated")
  @Description("Since the run began, with or without an event")
  public long allocatedBlocks;

  @Label("Bytes Allocated")
  @DataAmount
  public long allocatedBytes;
}

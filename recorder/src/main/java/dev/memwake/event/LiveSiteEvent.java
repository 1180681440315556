package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** One row of a census. An origin with no live block has no row. */
@Name("memwake.LiveSite")
@Label("Live Site")
@Description("The blocks from one stack that were live at the end of the chunk")
public final class LiveSiteEvent extends OriginFields {
  @Label("Census")
  public long census;

  @Label("Live Blocks")
  public long blocks;

  @Label("Live Bytes")
  @DataAmount
  public long bytes;
}

package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** A row of a census, once the run has a hot line. */
@Name("memwake.PeakSite")
@Label("Peak Site")
@Description(
    "The blocks of one origin that were live when the most bytes were, since the last census")
public final class PeakSiteEvent extends MemwakeEvent {
  @Label("Census")
  public long census;

  @Label("Origin")
  public int origin;

  @Label("Blocks")
  public long blocks;

  @Label("Bytes")
  @DataAmount
  public long bytes;
}

package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Restates a finding in each census, so that it outlives the chunk that it happened in. */
@Name("memwake.Finding")
@Label("Finding")
@Description("A bug found so far, with its totals and its first block")
public final class FindingEvent extends FaultFields {
  @Label("Census")
  public long census;
}

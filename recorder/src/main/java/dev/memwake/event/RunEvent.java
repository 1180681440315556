package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;

/** Opens each chunk. */
@Name("memwake.Run")
@Label("Run")
@Description("Says which recorder writes to this chunk")
@Period("beginChunk")
public final class RunEvent extends MemwakeEvent {
  @Label("Format Version")
  public int format;

  @Label("Agent")
  @Description("Whether the agent was loaded, or only the library")
  public boolean agent;

  @Label("Last Census")
  @Description("The number of censuses taken so far")
  public long census;

  @Label("Block Events Written")
  @Description("Allocate, Free and Reclassify events written so far")
  public long blockEvents;

  @Label("Blocks Tracked")
  @Description("Blocks that the ledger has tracked so far, live or not")
  public long blocksBefore;
}

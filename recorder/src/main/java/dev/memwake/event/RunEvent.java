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

  @Label("Process Id")
  @Description("It names the JVM's crash log")
  public long pid;

  @Label("Own Packages")
  @Description("The program's own packages as far as they are known, with colons between them")
  public String packages = "";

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

package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;

/** The beat on which the recorder looks for collected owners, so that it needs no thread. */
@Name("memwake.Pulse")
@Label("Pulse")
@Description("The number of blocks that the recorder is tracking")
@Period("1 s")
public final class PulseEvent extends MemwakeEvent {
  @Label("Live Blocks")
  @Description("With sampling, only those that were picked")
  public long liveBlocks;
}

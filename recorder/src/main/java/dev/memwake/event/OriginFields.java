package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import org.jspecify.annotations.Nullable;

/** Describes blocks that were born alike: one stack, one source, one state. */
public abstract class OriginFields extends MemwakeEvent {
  @Label("Origin")
  public int origin;

  @Label("Site")
  @Description("The newest method of the program's own code, or else of a library's")
  public String site = "";

  @Label("Source")
  public String source = "";

  @Label("Type")
  @Description("The class of the object, where the block is one")
  public @Nullable String type;

  @Label("State")
  @Description("leaked, possibly-leaked, reachable, garbage, pool, permanent or live")
  public String state = "";

  @Label("Freed by the GC")
  @Description("Whether the GC is to release these blocks")
  public boolean collected;

  @Label("Estimated")
  @Description("Whether these blocks are sampled")
  public boolean estimated;

  @Label("Hot")
  @Description("Whether these blocks get events only if they survive, and HotSite has their totals")
  public boolean hot;

  @Label("Test")
  @Description("The test that allocated these blocks")
  public @Nullable String test;

  @Label("Allocated By")
  @Description("A thread that allocated here")
  public String allocatedBy = "";

  @Label("Allocated At")
  @Description("One frame a line, newest first")
  public String allocatedAt = "";
}

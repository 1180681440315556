package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import org.jspecify.annotations.Nullable;

/** One row of a census. An origin has one for each state and holder of its live blocks. */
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

  @Label("Reason")
  @Description("Why these blocks have their state")
  public @Nullable String reason;

  @Label("Held By")
  @Description("The path from a root, one step a line. Empty if nothing holds the blocks.")
  public @Nullable String heldBy;

  @Label("Handled Site")
  @Description("The last of the program's code that handled them, if none of it allocated them")
  public @Nullable String handledSite;

  @Label("Handled By")
  public @Nullable String handledBy;

  @Label("Handled At")
  public @Nullable String handledAt;

  @Label("Likely Site")
  @Description("Where they count, if their stack has only a library's hot line")
  public @Nullable String likelySite;

  @Label("Block Ids")
  @Description("Differences between ids, with DxN for N alike. Absent for the rest of the origin.")
  public @Nullable String blockIds;
}

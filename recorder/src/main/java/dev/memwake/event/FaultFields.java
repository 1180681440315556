package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.MemoryAddress;
import org.jspecify.annotations.Nullable;

/** Describes one block's fault, and the running totals of the finding that it belongs to. */
public abstract class FaultFields extends MemwakeEvent {
  @Label("Finding")
  @Description("Shared by the blocks that have the same fault at the same stacks")
  public int finding;

  @Label("Kind")
  public String kind = "";

  @Label("Cause")
  @Description("How the fault came about or came to light")
  public String cause = "";

  @Label("Message")
  @Description("What happened to this block")
  public String message = "";

  @Label("Site")
  @Description("The program's method that allocated the block, or else the last that handled it")
  public String site = "";

  @Label("Allocated Site")
  public @Nullable String allocatedSite;

  @Label("Handled Site")
  public @Nullable String handledSite;

  @Label("Detected Site")
  public @Nullable String detectedSite;

  @Label("Freed Site")
  public @Nullable String freedSite;

  @Label("Source")
  public String source = "";

  @Label("Original Class")
  public @Nullable String type;

  @Label("Method")
  @Description("The method that was called on a zombie")
  public @Nullable String method;

  @Label("Instance")
  @Description("The class and identity hash code of the zombie")
  public @Nullable String instance;

  @Label("Test")
  public @Nullable String test;

  @Label("Block")
  @Description("Zero if no block is known")
  public long block;

  @Label("Address")
  @MemoryAddress
  public long address;

  @Label("Size")
  @DataAmount
  public long size;

  @Label("Offset")
  @Description("Of the first bad byte, from the start of the block")
  public long offset;

  @Label("Length")
  @Description("Of the bad bytes")
  @DataAmount
  public long length;

  @Label("Memory")
  @Description("The bytes round damage in hexadecimal, with ?? for those of the program's")
  public @Nullable String memory;

  @Label("Memory Offset")
  @Description("Of the first of those bytes, from the start of the block")
  public long memoryOffset;

  @Label("Allocated By")
  public @Nullable String allocatedBy;

  @Label("Allocated At")
  public @Nullable String allocatedAt;

  @Label("Handled By")
  public @Nullable String handledBy;

  @Label("Handled At")
  public @Nullable String handledAt;

  @Label("Held By")
  @Description("The path from a root, one step a line. Empty if nothing holds the block.")
  public @Nullable String heldBy;

  @Label("Freed By")
  public @Nullable String freedBy;

  @Label("Freed At")
  public @Nullable String freedAt;

  @Label("Detected By")
  public @Nullable String detectedBy;

  @Label("Detected At")
  public @Nullable String detectedAt;

  @Label("History")
  @Description("Retains, releases and touches of the block, one a line, oldest first")
  public @Nullable String history;

  @Label("History Id")
  @Description("The same for histories that have the same steps at the same lines")
  public int historyId;

  @Label("Blocks So Far")
  public long blocks;

  @Label("Bytes So Far")
  @DataAmount
  public long bytes;

  @Label("Occurrences So Far")
  @Description("Includes repeats on the same block, which get no event")
  public long occurrences;

  @Label("Estimated")
  @Description("Whether the totals come from samples")
  public boolean estimated;
}

package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Timespan;

/** A step in the life of one block. */
public abstract class BlockEvent extends MemwakeEvent {
  @Label("Block")
  @Description("Never reused")
  public long block;

  @Label("Origin")
  @Description("The Origin that the block is counted under")
  public int origin;

  @Label("Census")
  @Description("The first census whose figures include this step")
  public long census;

  @Label("Size")
  @Description("As requested")
  @DataAmount
  public long size;

  @Label("Weight")
  @Description("The number of blocks that this one stands for: 1 unless sampled")
  public float weight;

  @Label("Delay")
  @Description(
      "How long before this event the step took place, for malloc and for the survivors of a hot origin")
  @Timespan
  public long delay;
}

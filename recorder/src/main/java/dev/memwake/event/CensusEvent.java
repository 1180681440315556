package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.Timespan;

/** Closes each chunk, after the rows that it counts. */
@Name("memwake.Census")
@Label("Census")
@Description("Counts what the recorder wrote, so that a reader can tell what was lost")
@Period("endChunk")
public final class CensusEvent extends MemwakeEvent {
  @Label("Format Version")
  public int format;

  @Label("Census")
  @Description("Counts from 1")
  public long census;

  @Label("Exiting")
  @Description("Whether the JVM was exiting in order, with its shutdown hooks done")
  public boolean exiting;

  @Label("Before Shutdown")
  @Description("Whether the exit had just begun, and no shutdown hook had run yet")
  public boolean beforeShutdown;

  @Label("Judged")
  @Description("Whether the live blocks were judged, as they are when a recording ends")
  public boolean judged;

  @Label("Interim")
  @Description("Whether the recording went on, and its file was to be brought up to date again")
  public boolean interim;

  @Label("Age of the Search")
  @Description("In an interim census, how long ago its rows' holders were found, or else zero")
  @Timespan
  public long searchAge;

  @Label("Memory Used")
  @Description("What counts against the limit, or zero if that is unknown")
  @DataAmount
  public long used;

  @Label("Memory Limit")
  @Description("The size at which the process will be killed, or zero if none is known")
  @DataAmount
  public long limit;

  @Label("Blocks Allocated")
  @Description("Since the run began, with or without an event")
  public long allocatedBlocks;

  @Label("Bytes Allocated")
  @DataAmount
  public long allocatedBytes;

  @Label("Age of the Peak")
  @Description("How long before the end of this event the most bytes were live")
  @Timespan
  public long peakAge;

  @Label("Peak Site Rows")
  @Description("None while every block has had its events")
  public int peakSites;

  @Label("Live Site Rows")
  public int liveSites;

  @Label("Finding Rows")
  public int findings;

  @Label("Gap Rows")
  public int gaps;

  @Label("Block Events Written")
  @Description("Allocate, Free and Reclassify events written before this census began")
  public long blockEvents;
}

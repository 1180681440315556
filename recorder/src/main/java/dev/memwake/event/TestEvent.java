package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Lasts from a checked test's set-up to its verdict. */
@Name("memwake.Test")
@Label("Test")
@Description("A test that the JUnit extension checked")
public final class TestEvent extends MemwakeEvent {
  @Label("Test")
  @Description("As its origins and findings name it")
  public String test = "";

  @Label("Blocks")
  @Description("Allocated by the test, without those of pools and static initializers")
  public long blocks;

  @Label("Peak Bytes")
  @Description("The most bytes that those blocks held at once")
  @DataAmount
  public long peakBytes;

  @Label("Clean")
  @Description("Whether it passed the memory check, whatever its own assertions said")
  public boolean clean;
}

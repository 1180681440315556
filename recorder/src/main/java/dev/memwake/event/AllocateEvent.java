package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.MemoryAddress;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** A block is born. */
@Name("memwake.Allocate")
@Label("Allocate")
@Description("Memory, a buffer, a handle or an object began its life")
@StackTrace(true)
public final class AllocateEvent extends BlockEvent {
  @Label("Address")
  @Description("Zero for a block that has none")
  @MemoryAddress
  public long address;

  @Label("Source")
  public String source = "";
}

package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Written when a gap opens, and again in each census. */
@Name("memwake.Gap")
@Label("Gap")
@Description("Something that the recorder could not watch")
public final class GapEvent extends MemwakeEvent {
  @Label("Census")
  @Description("Zero outside a census")
  public long census;

  @Label("Code")
  public String code = "";

  @Label("Message")
  public String message = "";

  @Label("Harmless")
  @Description("Whether it is known to hide no finding")
  public boolean harmless;
}

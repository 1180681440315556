package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Lets the stacks of a crowded chunk name their frames by number. */
@Name("memwake.Frame")
@Label("Frame")
@Description("The text that a line #N in a stack stands for")
public final class FrameEvent extends MemwakeEvent {
  @Label("Number")
  public int frame;

  @Label("Text")
  public String text = "";
}

package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** A block moves to an origin with the same stack and another state. It does so at most once. */
@Name("memwake.Reclassify")
@Label("Reclassify")
@Description("A live block changed state, for instance because it was found to be leaked")
public final class ReclassifyEvent extends BlockEvent {
  @Label("Previous Origin")
  public int previousOrigin;
}

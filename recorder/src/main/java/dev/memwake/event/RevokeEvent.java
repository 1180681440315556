package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.MemoryAddress;
import jdk.jfr.Name;
import org.jspecify.annotations.Nullable;

/** Follows the Free of a mapping, a large block or one with guard pages, to explain a crash. */
@Name("memwake.Revoke")
@Label("Revoke")
@Description("A block was released whose addresses may now be inaccessible")
public final class RevokeEvent extends MemwakeEvent {
  @Label("Origin")
  public int origin;

  @Label("Address")
  @MemoryAddress
  public long address;

  @Label("Size")
  @DataAmount
  public long size;

  @Label("Freed Site")
  public String freedSite = "";

  @Label("Freed By")
  public String freedBy = "";

  @Label("Freed At")
  public @Nullable String freedAt;
}

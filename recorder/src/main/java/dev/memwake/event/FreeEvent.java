package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** A block is released. It repeats the size and origin, since its birth may have rolled away. */
@Name("memwake.Free")
@Label("Free")
@Description("A block was released")
public final class FreeEvent extends BlockEvent {}

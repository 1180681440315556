package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Written once in each chunk that uses the origin. */
@Name("memwake.Origin")
@Label("Origin")
@Description("Gives the stack and source for an origin id in Allocate and Free events")
public final class OriginEvent extends OriginFields {}

package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** A double or an invalid free. */
@Name("memwake.BadFree")
@Label("Bad Free")
@Description("A block was released twice, or something was released that must not be")
@StackTrace(true)
public final class BadFreeEvent extends FaultFields {}

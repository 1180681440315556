package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** The first failure at a limit. There is one for each of the largest holders at that moment. */
@Name("memwake.OutOfMemory")
@Label("Out of Memory")
@Description("A native allocation failed or met a limit")
@StackTrace(true)
public final class OutOfMemoryEvent extends FaultFields {}

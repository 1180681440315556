package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** An overflow, an underflow or a use after free. */
@Name("memwake.GuardViolation")
@Label("Guard Violation")
@Description("Memory outside a live block was read or written")
@StackTrace(true)
public final class GuardViolationEvent extends FaultFields {}

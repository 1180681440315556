package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** A call on a released object. */
@Name("memwake.ZombieCall")
@Label("Zombie Call")
@Description("A method was called on a released object")
@StackTrace(true)
public final class ZombieCallEvent extends FaultFields {}

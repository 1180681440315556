package dev.memwake.event;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** A leak that is certain while the program runs. Leaks at exit are only in the last census. */
@Name("memwake.Leak")
@Label("Leak")
@Description("A block that needs an explicit release did not get one")
public final class LeakEvent extends FaultFields {}

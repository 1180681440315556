package dev.memwake.event;

import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import org.jspecify.annotations.Nullable;

/** Written by the agent on Linux. A part that was not measured is {@link #UNKNOWN}. */
@Name("memwake.Resident")
@Label("Resident Size")
@Description("The memory that the process has in RAM, and the parts of it that can be measured")
@Period("500 ms")
public final class ResidentEvent extends MemwakeEvent {
  @Label("Resident")
  @DataAmount
  public long resident;

  @Label("Java Heap")
  @Description("Its pages that are in RAM, which may be far fewer than it has committed")
  @DataAmount
  public long heap;

  @Label("Metaspace and Code")
  @Description("As committed")
  @DataAmount
  public long metaspaceAndCode;

  @Label("Thread Stacks")
  @DataAmount
  public long threadStacks;

  @Label("Mapped Files")
  @Description("Libraries and shared memory too")
  @DataAmount
  public long mappedFiles;

  @Label("Untouched")
  @Description("Native memory that is mapped for writing, but is not in RAM")
  @DataAmount
  public long untouched;

  @Label("Untouched in Tracked Blocks")
  @Description("The pages of large tracked blocks that are not in RAM")
  @DataAmount
  public long trackedUntouched;

  @Label("Free in malloc")
  @Description("What glibc keeps for reuse. It is measured less often than the rest.")
  @DataAmount
  public long mallocFree;

  @Label("All of malloc")
  @Description(
      "What glibc has from the system, resident or not. It is measured with its free part.")
  @DataAmount
  public long mallocTotal;

  @Label("Native Overhead")
  @Description("An estimate of Memwake's guards and quarantine, and of JFR's buffers")
  @DataAmount
  public long nativeOverhead;

  @Label("Quarantine")
  @Description("The most released memory that Memwake may hold back from reuse")
  @DataAmount
  public long quarantine;

  @Label("Heap Overhead")
  @Description("An estimate of what Memwake's ledger takes of the Java heap")
  @DataAmount
  public long heapOverhead;

  @Label("Tracks malloc")
  @Description("Whether malloc was being tracked at this moment")
  public boolean tracksMalloc;

  @Label("Automatic malloc")
  @Description("Whether malloc is tracked only while the process grows, as with malloc=auto")
  public boolean autoMalloc;

  @Label("Native Memory Tracking")
  @Description("Committed bytes as lines of category=bytes, in some samples, if the JVM has it on")
  public @Nullable String jvmCategories;
}

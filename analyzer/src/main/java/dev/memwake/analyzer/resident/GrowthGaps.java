package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.growth.Rise;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.format.Units;

/** What a report says of growth that no finding covers: what rose, and the next step. */
final class GrowthGaps {
  private GrowthGaps() {}

  static Gap ofUntracked(Rise rise, boolean knowsFreeSpace, boolean tracksMalloc) {
    return Gap.hiding(
        Gap.UNTRACKED_GROWTH,
        rose("Native memory", rise)
            + " No tracked block explains it. "
            + (knowsFreeSpace ? "" : "malloc's free space is unknown, so it may be fragmentation. ")
            + (tracksMalloc
                ? "malloc=on sees no mmap, no allocator that is linked statically, and not the JVM's"
                    + " own memory. For the last, run with -XX:NativeMemoryTracking=summary."
                : "To see which C code keeps it, run again with the agent's option malloc=on, as in"
                    + " -javaagent:memwake.jar=malloc=on,file=leaks.jfr."));
  }

  static Gap ofFreeSpace(Rise rise) {
    return gap(
        rose("Native memory", rise)
            + " Most of that was freed, but malloc keeps it, so no line is to blame. Give it back"
            + " with jcmd PID System.trim_native_heap or -XX:TrimNativeHeapInterval=5000.");
  }

  static Gap ofTrackedBlocks(Rise rise, SiteHistory most) {
    return gap(
        rose("Native memory", rise)
            + " Most of that is in tracked blocks, above all from "
            + most.key().site()
            + ", but no one site was proven to grow. Record for longer, and end with a dump or an"
            + " orderly exit, which finds their holders.");
  }

  static Gap ofClassesAndThreads(Rise rise) {
    return gap(
        rose("Metaspace, code and thread stacks", rise)
            + " See what the program keeps making, with jcmd PID VM.classloader_stats and"
            + " Thread.print.");
  }

  static Gap ofTheTotal(Rise rise) {
    return gap(
        rose("The process's resident size", rise)
            + " Its parts were not measured, so this may be the Java heap or native memory. Run"
            + " with the agent on Linux, or rule the heap out with -Xms equal to -Xmx and"
            + " -XX:+AlwaysPreTouch.");
  }

  private static Gap gap(String message) {
    return Gap.hiding(Gap.RESIDENT_GROWTH, message);
  }

  private static String rose(String what, Rise rise) {
    return what
        + " rose by "
        + Units.size(rise.perSecond())
        + " a second for "
        + Units.time(rise.duration())
        + ", and had not stopped.";
  }
}

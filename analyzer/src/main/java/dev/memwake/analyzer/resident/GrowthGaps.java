package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.growth.Rise;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.JvmPart;
import dev.memwake.analyzer.model.event.Event.MallocTracking;
import dev.memwake.format.SourceNames;
import dev.memwake.format.Units;

/** What a report says of growth that no finding covers: what rose, and the next step. */
final class GrowthGaps {
  private GrowthGaps() {}

  static Gap ofUntracked(Rise rise, boolean knowsFreeSpace, MallocTracking malloc, boolean dead) {
    String next =
        switch (malloc) {
          case OFF ->
              "malloc was not tracked. The agent's default, malloc=auto, shows which code keeps it.";
          case WAITING ->
              "Tracking of malloc had not begun, so record for longer, unless another gap says that"
                  + " it cannot.";
          case STARTED, ON ->
              "No malloc does so far. It may be an mmap in native code, or an allocator that is"
                  + " linked into a library. "
                  + whichMappings(dead);
        };
    return Gap.hiding(
        Gap.UNTRACKED_GROWTH,
        rose("Native memory", rise)
            + " No tracked block explains it. "
            + next
            + (knowsFreeSpace
                ? ""
                : " malloc's free space is unknown, so it may be fragmentation."));
  }

  static Gap ofMappings(Rise rise, boolean dead) {
    return Gap.hiding(
        Gap.UNTRACKED_GROWTH,
        rose("Native memory", rise)
            + " Most of that is in anonymous mappings, outside malloc: native code calls mmap, or"
            + " has an allocator of its own. "
            + whichMappings(dead));
  }

  private static String whichMappings(boolean dead) {
    return dead
        ? "Run it again under strace -f -k -e trace=mmap, which shows who maps."
        : "pmap -x PID shows which mappings grow.";
  }

  static Gap ofHandles(Rise rise, SiteHistory handles) {
    return gap(
        inStepWith(rise, handles)
            + " Bound their number, or close each one when its work is done.");
  }

  static String inStepWith(Rise rise, SiteHistory handles) {
    return rose("Native memory", rise)
        + " The handles from "
        + handles.key().site()
        + " rose in step with it, which makes about "
        + Units.size(rise.gain() / handles.floors().gainSince(rise.judgedFrom()))
        + " each.";
  }

  static String ofJvmCategory(String category, long gain) {
    return "By Native Memory Tracking, the JVM's category \""
        + category
        + "\" rose most, by "
        + Units.size((double) gain)
        + ".";
  }

  static String ofTheHeap(Rise rise, boolean dead) {
    return rose("What collections left of the Java heap", rise)
        + " That is no native memory. If it goes on, take a heap dump with "
        + (dead
            ? "-XX:+HeapDumpOnOutOfMemoryError and a smaller -Xmx."
            : "jcmd PID GC.heap_dump FILE.");
  }

  static Gap ofTrackedBlocks(Rise rise, SiteHistory most) {
    return gap(
        rose("Native memory", rise)
            + " Most of that is in tracked blocks, above all from "
            + most.key().site()
            + ", but no one site was proven to grow. "
            + (most.key().source().equals(SourceNames.JVM)
                ? JvmPart.of(most.largest().origin().allocated().stack()).describe()
                : "Record for longer, and end with a dump or an orderly exit, which finds their"
                    + " holders."));
  }

  static Gap ofClassesAndThreads(Rise rise, boolean dead) {
    return gap(
        rose("Metaspace, code and thread stacks", rise)
            + " See what the program keeps making, with "
            + (dead
                ? "-Xlog:class+load,os+thread."
                : "jcmd PID VM.classloader_stats and Thread.print."));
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

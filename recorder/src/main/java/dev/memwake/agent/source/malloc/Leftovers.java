package dev.memwake.agent.source.malloc;

import dev.memwake.format.State;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.verdict.Moment;
import dev.memwake.internal.verdict.Ruling;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/**
 * Gathers two facts for the judge on the blocks that are live at exit: which are a one-time set-up,
 * and which nothing points to any more. A library's cache is neither, so it is left as permanent.
 */
final class Leftovers {
  private static final int MANY_CALLS = 8;

  /** Calls in a tight loop cannot be told apart, so this many blocks count as many calls. */
  private static final int MANY_BLOCKS = 100;

  /** Of a stack's blocks at least one in this many must be lost, or a free was merely missed. */
  private static final int HELD_PER_LOST = 20;

  private Leftovers() {}

  /** Returns whether it took any block for lost. */
  static boolean examine(List<MallocEntry> live, Recorder recorder) {
    List<MallocEntry> entries = live.stream().filter(each -> each.origin().needsRelease()).toList();
    if (byOrigin(entries).stream().noneMatch(Leftovers::areFromManyCalls)) {
      return false;
    }
    List<MallocEntry> outsideJava = new ArrayList<>();
    for (Ruling ruling : recorder.verdicts().judge(List.copyOf(entries), Moment.DUMP)) {
      List<MallocEntry> alike = ruling.entries().stream().map(MallocEntry.class::cast).toList();
      if (ruling.heldBy() == null && ruling.state() == State.LIVE) {
        outsideJava.addAll(alike);
      } else if (Allocation.callsOf(allocationsOf(alike)) >= MANY_CALLS) {
        alike.forEach(entry -> entry.setUp = false);
      }
    }
    if (byOrigin(outsideJava).stream().noneMatch(Leftovers::areFromManyCalls)) {
      return false;
    }
    try {
      Map<MallocEntry, String> holders = PointerScan.holdersOf(outsideJava);
      byOrigin(outsideJava).forEach(alike -> noteHolders(alike, holders));
    } catch (IOException | TimeoutException failure) {
      recorder.ledger().openGap(unsearched(failure));
    }
    return outsideJava.stream().anyMatch(entry -> entry.lost);
  }

  /** Where most of a stack's blocks are lost, an address outside static data is a stale copy. */
  private static void noteHolders(List<MallocEntry> alike, Map<MallocEntry, String> holders) {
    List<MallocEntry> loose = new ArrayList<>();
    for (MallocEntry entry : alike) {
      String holder = holders.getOrDefault(entry, PointerScan.ELSEWHERE);
      if (holder.equals(PointerScan.ELSEWHERE)) {
        loose.add(entry);
      } else {
        entry.library = holder;
      }
    }
    List<MallocEntry> unseen = loose.stream().filter(each -> !holders.containsKey(each)).toList();
    if (areFromManyCalls(loose)
        && 2 * unseen.size() > loose.size()
        && HELD_PER_LOST * unseen.size() >= alike.size()) {
      loose.forEach(entry -> entry.lost = true);
    }
  }

  private static boolean areFromManyCalls(List<MallocEntry> alike) {
    return !alike.isEmpty()
        && !alike.get(0).origin().stack().traits().initializer()
        && (alike.size() >= MANY_BLOCKS || Allocation.callsOf(allocationsOf(alike)) >= MANY_CALLS);
  }

  private static List<Allocation> allocationsOf(List<MallocEntry> entries) {
    return entries.stream().map(entry -> entry.allocation).toList();
  }

  private static Collection<List<MallocEntry>> byOrigin(List<MallocEntry> entries) {
    return entries.stream().collect(Collectors.groupingBy(Entry::origin)).values();
  }

  private static Gap unsearched(Exception failure) {
    return new Gap(
        "malloc-not-searched",
        "Native memory could not be searched for the addresses of malloc blocks ("
            + failure.getMessage()
            + "), so they were judged only for growth.");
  }
}

package dev.memwake.agent.source.malloc;

import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Replays mallocs and frees, and tells the ledger of the blocks that last. */
final class LiveBlocks {
  /** Shorter lives are most of the traffic. Longer ones show the growth rule a cache's turnover. */
  private static final long SHORTEST_LIFE = TimeUnit.MILLISECONDS.toNanos(100);

  /** A thread that neither mallocs nor frees for this long has most likely left its native call. */
  private static final long BETWEEN_CALLS = TimeUnit.MICROSECONDS.toNanos(200);

  /** At some 300 bytes a block, they take no more than an eighth of the heap. */
  private static final long MOST_BLOCKS = Runtime.getRuntime().maxMemory() / 8 / 300;

  private static final Gap FULL =
      new Gap(
          "malloc-full",
          "There were too many live malloc blocks for the heap, and the rest were not tracked."
              + " Give the JVM a larger heap, or use sample=512k.");

  private static final BlockType PROGRAMS = BlockType.memory(SourceNames.MALLOC, Ownership.PROGRAM);
  private static final BlockType HANDLES = BlockType.memory(SourceNames.MALLOC, Ownership.LIBRARY);

  private final Ledger ledger;
  private final long interval;
  private final TreeMap<Long, Allocation> byAddress = new TreeMap<>();

  /** Those that lasted, but were born and freed within the steps that are being replayed. */
  private final List<Allocation> passed = new ArrayList<>();

  private long lastCall;
  private long replayedUpTo = Long.MIN_VALUE;

  /** The interval is that of sampling in bytes, or zero. */
  LiveBlocks(Ledger ledger, long interval) {
    this.ledger = ledger;
    this.interval = interval;
  }

  /** Takes the steps of one file, in order, and the pause that ended it. */
  void replay(List<MallocEvents.MallocEvent> steps, Pause pause) {
    steps.forEach(this::apply);
    Map<MallocStack, List<Allocation>> live =
        byAddress.values().stream().collect(Collectors.groupingBy(block -> block.stack));
    if (pause.reason() == Pause.Reason.FULL) {
      live.keySet().forEach(MallocStack::noteBusyPause);
    }
    HandleClaims claims = new HandleClaims(ledger, live, this::weightOf);
    for (Allocation block : passed) {
      admit(block, claims, pause);
      release(block);
    }
    passed.clear();
    byAddress.values().stream()
        .filter(block -> block.entry == null && block.birth > replayedUpTo)
        .sorted(Comparator.comparingLong(block -> block.birth))
        .forEach(block -> admit(block, claims, pause));
    replayedUpTo = pause.start();
  }

  /** Forgets every block, for when frees are about to go unseen. */
  void clear() {
    long now = System.nanoTime();
    for (Allocation block : byAddress.values()) {
      block.death = now;
      release(block);
    }
    byAddress.clear();
  }

  private void apply(MallocEvents.MallocEvent step) {
    MallocEvents.Caller caller = step.caller();
    MallocStack stack = step.stack();
    MallocStack last = caller.lastStack;
    boolean elsewhere = stack != null && (last == null || !last.hasSameJavaFrames(stack));
    if (elsewhere || step.time() - caller.lastStep > BETWEEN_CALLS) {
      caller.call = ++lastCall;
    }
    caller.lastStep = step.time();
    if (step.size() == 0) {
      free(step);
      return;
    }
    endOverlapping(step);
    if (stack != null && byAddress.size() >= MOST_BLOCKS) {
      ledger.openGap(FULL);
    } else if (stack != null) {
      caller.lastStack = stack;
      stack.noteMalloc(step.time());
      byAddress.put(step.address(), new Allocation(step, stack));
    }
  }

  /**
   * A free is stamped after it happens, so it may end the next block at its address. That loses a
   * block, and invents none.
   */
  private void free(MallocEvents.MallocEvent step) {
    Allocation block = byAddress.remove(step.address());
    if (block != null) {
      block.stack.noteFree(block.birth, step.time());
      end(block, step.time());
      if (block.stack == step.caller().lastStack) {
        step.caller().call = ++lastCall;
      }
    }
  }

  /** Memory that is handed out again was freed, seen or not. */
  private void endOverlapping(MallocEvents.MallocEvent malloc) {
    long end = malloc.address() + malloc.size();
    for (var below = byAddress.lowerEntry(end); below != null; below = byAddress.lowerEntry(end)) {
      Allocation stale = below.getValue();
      if (stale.address + stale.size <= malloc.address()) {
        return;
      }
      byAddress.remove(stale.address);
      end(stale, malloc.time());
    }
  }

  private void end(Allocation block, long time) {
    block.death = time;
    if (block.entry != null) {
      release(block);
    } else if (time - block.birth >= SHORTEST_LIFE && block.birth > replayedUpTo) {
      passed.add(block);
    }
  }

  private void admit(Allocation block, HandleClaims claims, Pause pause) {
    HandleClaims.Claim claim = claims.on(block.stack);
    if (claim == HandleClaims.Claim.COUNTED
        || (claim == HandleClaims.Claim.NONE && block.stack.inJdk)) {
      return;
    }
    Birth birth =
        ledger.birthOutsideTests(
            claim == HandleClaims.Claim.NONE ? PROGRAMS : HANDLES,
            block.size,
            (float) weightOf(block),
            interval > 0,
            new Trace(block.thread, block.stack.stack));
    MallocEntry entry = new MallocEntry(birth, block, pause);
    block.entry = entry;
    ledger.admit(entry);
  }

  private void release(Allocation block) {
    if (block.entry != null) {
      ledger.writeOff(block.entry);
    }
  }

  /** The profiler picks the block in which each interval ends. */
  private double weightOf(Allocation block) {
    return Math.max(1, (double) interval / block.size);
  }
}

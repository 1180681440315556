package dev.memwake.agent.source.malloc;

import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The malloc blocks that are live, from file to file. It tells the ledger of those that last. */
final class LiveBlocks {
  /** Shorter lives are most of the traffic. Longer ones show the growth rule a cache's turnover. */
  private static final long SHORTEST_LIFE = TimeUnit.MILLISECONDS.toNanos(100);

  private static final int MOST_ENDED = BlockBudget.BLOCKS / 4;

  private static final Gap THINNED =
      new Gap(
          "malloc-thinned",
          "Too many malloc blocks were live to track each, so the C functions with the most were"
              + " sampled. Their figures are estimates.",
          false);

  private static final BlockType PROGRAMS = BlockType.memory(SourceNames.MALLOC, Ownership.PROGRAM);
  private static final BlockType HANDLES = BlockType.memory(SourceNames.MALLOC, Ownership.LIBRARY);
  private static final BlockType SAMPLE =
      BlockType.memory(SourceNames.MALLOC, Ownership.NATIVE_CODE);
  private static final BlockType JVMS = BlockType.memory(SourceNames.JVM, Ownership.NATIVE_CODE);

  /**
   * How a file was recorded.
   *
   * @param interval that of sampling in bytes, or zero
   * @param end when the profiler paused, to see no free until it had a new file
   * @param busy whether it paused because the file was full
   * @param automatic whether it began only once the process grew
   */
  record Session(long interval, long end, boolean busy, boolean automatic) {}

  private final Ledger ledger;
  private final MallocStacks stacks;
  private final BlockBudget budget = new BlockBudget();
  private final SplittableRandom random = new SplittableRandom(1);
  private final Map<Long, Allocation> byAddress = new HashMap<>();

  /** Those that lasted, but were born and freed within the file that is being read. */
  private final List<Allocation> ended = new ArrayList<>();

  private Session session = new Session(0, 0, false, false);
  private boolean thinned;

  LiveBlocks(Ledger ledger) {
    this.ledger = ledger;
    this.stacks = new MallocStacks(ledger.stacks());
  }

  /** If the file is damaged, the blocks of earlier files stay. */
  void replay(ProfilerFile file, Session recordedIn, ChunkState.Reader allocator)
      throws IOException {
    session = recordedIn;
    try {
      file.forEachEvent(new FileReplay(this, stacks, file.pools(), session.interval()));
      endThoseFreedUnseen(allocator);
      HandleClaims claims = publishEnded(Long.MAX_VALUE);
      byAddress.values().stream()
          .filter(block -> block.recorded != null)
          .sorted(Comparator.comparingLong(block -> block.birth))
          .forEachOrdered(block -> admit(block, claims));
    } finally {
      ended.clear();
      for (Allocation block : byAddress.values()) {
        block.recorded = null;
        if (session.busy()) {
          block.site.noteBusyPause();
        }
      }
      stacks.forgetIdleSites();
    }
  }

  /** Any block may have been freed in a file that could not be read. */
  void noteLostFile() {
    for (Allocation block : byAddress.values()) {
      block.chunk = ChunkState.PERHAPS_FREE;
      block.site.noteBusyPause();
    }
  }

  /** Ends every block, for when no more frees will be seen. */
  void clear() {
    long now = System.nanoTime();
    List.copyOf(byAddress.keySet()).forEach(address -> remove(address, now));
  }

  /** Adds a block that stands for {@code weight}, unless the budget has it sampled out. */
  void add(
      long time, long address, long size, float weight, CallingThread by, RecordedStack stack) {
    // The JVM's own blocks are very many, and only a large rise of them is of interest.
    float usual =
        stack.site.inJvm ? Math.max(weight, (float) SamplingInterval.SPARSE / size) : weight;
    float coarser = Math.max(usual, (float) (budget.intervalAt(stack.site) / size));
    thinned |= coarser > usual;
    if (coarser > weight && random.nextDouble() * coarser >= weight) {
      return;
    }
    Allocation block = new Allocation(time, address, size, coarser, by, stack);
    byAddress.put(address, block);
    budget.add(block);
  }

  /** Ends the block at an address, if there is one. */
  @Nullable Allocation remove(long address, long time) {
    Allocation block = byAddress.remove(address);
    if (block != null) {
      budget.remove(block);
      block.death = time;
      if (block.recorded != null && time - block.birth >= SHORTEST_LIFE) {
        ended.add(block);
      }
      release(block);
    }
    return block;
  }

  void publishIfManyHaveEnded(long time) throws IOException {
    if (ended.size() >= MOST_ENDED) {
      publishEnded(time - SHORTEST_LIFE);
    }
  }

  private void endThoseFreedUnseen(ChunkState.Reader allocator) {
    for (Allocation block : List.copyOf(byAddress.values())) {
      block.chunk = allocator.stateOf(block.address, block.size);
      if (block.chunk == ChunkState.FREE) {
        remove(block.address, Math.max(block.birth, session.end()));
      }
    }
  }

  /** Returns the claims of handles on the live blocks that were born by the given time. */
  private HandleClaims publishEnded(long bornBy) throws IOException {
    Map<MallocStack, List<Allocation>> live = new HashMap<>();
    for (Allocation block : byAddress.values()) {
      if (block.birth <= bornBy) {
        decodeStack(block);
      }
      if (block.stack != null) {
        live.computeIfAbsent(block.stack, unused -> new ArrayList<>()).add(block);
      }
    }
    HandleClaims claims = new HandleClaims(ledger, live);
    if (!session.automatic()) {
      claims.measureHandles();
    }
    for (Allocation block : ended) {
      decodeStack(block);
      admit(block, claims);
      release(block);
    }
    ended.clear();
    if (thinned) {
      ledger.gaps().open(THINNED);
    }
    return claims;
  }

  private void decodeStack(Allocation block) throws IOException {
    if (block.recorded != null) {
      block.stack = block.recorded.decode(stacks);
    }
  }

  private void admit(Allocation block, HandleClaims claims) {
    MallocStack stack = Objects.requireNonNull(block.stack);
    block.recorded = null;
    BlockType type = block.site.inJvm ? JVMS : typeOf(stack, claims.on(stack));
    if (type == null) {
      return;
    }
    Birth birth =
        ledger.birthOutsideTests(
            type,
            block.size,
            block.weight,
            session.interval() > 0 || block.weight > 1,
            new Trace(block.thread, stack.stack()));
    MallocEntry entry = new MallocEntry(birth, block, session.end());
    block.entry = entry;
    ledger.admit(entry);
  }

  /** Null if the block is not to be counted. The JDK's own C code is accused only of a rise. */
  private @Nullable BlockType typeOf(MallocStack stack, HandleClaims.Claim claim) {
    return switch (claim) {
      case COUNTED -> null;
      case UNDER_HANDLES -> HANDLES;
      case NONE -> {
        if (session.automatic()) {
          yield SAMPLE;
        }
        yield stack.inJdk() ? null : PROGRAMS;
      }
    };
  }

  private void release(Allocation block) {
    if (block.entry != null) {
      ledger.writeOff(block.entry);
    }
  }
}

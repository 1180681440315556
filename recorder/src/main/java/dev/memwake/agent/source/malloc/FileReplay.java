package dev.memwake.agent.source.malloc;

import dev.memwake.format.MallocPairing;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Applies the events of one file to the live blocks, with their threads and call sites. */
final class FileReplay implements ProfilerFile.Visitor, MallocPairing.Blocks<FileReplay.Caller> {
  /** The stack is null for a free, and for a malloc that is not tracked. */
  record Caller(CallingThread thread, @Nullable RecordedStack stack) {}

  private final LiveBlocks blocks;
  private final MallocStacks mallocStacks;
  private final ConstantPools pools;
  private final MallocPairing<Caller> pairing;

  // By their indexes in the pools. A stack that has been examined is null if it is not tracked.
  private final @Nullable CallingThread[] threads;
  private final @Nullable RecordedStack[] stacks;
  private final BitSet examined = new BitSet();

  FileReplay(LiveBlocks blocks, MallocStacks mallocStacks, ConstantPools pools, long interval) {
    this.blocks = blocks;
    this.mallocStacks = mallocStacks;
    this.pools = pools;
    this.pairing = new MallocPairing<>(this, interval);
    this.threads = new CallingThread[pools.threadCount()];
    this.stacks = new RecordedStack[pools.stackCount()];
  }

  @Override
  public void visit(MallocEvent event, int threadIndex) throws IOException {
    CallingThread thread = threads[threadIndex];
    if (thread == null) {
      thread = new CallingThread(pools.threadName(threadIndex));
      threads[threadIndex] = thread;
    }
    thread.noteEvent(event.time);
    RecordedStack stack = event.size == 0 ? null : trackedStack(pools.findStack(event.stackId));
    pairing.accept(event.time, event.address, event.size, new Caller(thread, stack));
    blocks.publishIfManyHaveEnded(event.time);
  }

  @Override
  public void begin(long time, long address, long size, float weight, Caller caller) {
    RecordedStack stack = caller.stack();
    if (stack != null) {
      caller.thread().noteMalloc(stack);
      stack.site.noteMalloc();
      blocks.add(time, address, size, weight, caller.thread(), stack);
    }
  }

  @Override
  public void free(long time, long address, Caller caller) {
    Allocation block = blocks.remove(address, time);
    if (block != null) {
      block.site.noteFree(time - block.birth);
      caller.thread().noteFree(block.site);
    }
  }

  @Override
  public void end(long time, long address) {
    blocks.remove(address, time);
  }

  private @Nullable RecordedStack trackedStack(int index) throws IOException {
    if (index < 0) {
      return null;
    }
    if (!examined.get(index)) {
      examined.set(index);
      CallSite site = mallocStacks.siteOf(pools.frames(index, MallocStacks.JAVA_FRAMES_OF_A_SITE));
      stacks[index] = site == null ? null : new RecordedStack(pools, index, site);
    }
    return stacks[index];
  }
}

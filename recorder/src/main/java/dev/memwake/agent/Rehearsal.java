package dev.memwake.agent;

import dev.memwake.format.Packages;
import dev.memwake.internal.heap.DamageSurvey;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.NativeMemory;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.stack.Stacks;

/**
 * Takes one block through its life on a ledger of its own, before any hook is in. That tests the
 * way to native memory. It also loads the classes that hooks need, which a hook must not do: it may
 * be running inside a class loader.
 */
final class Rehearsal {
  private Rehearsal() {}

  static void run(NativeMemory memory) {
    Ledger ledger = new Ledger(new Stacks(1, Packages.NONE), true);
    GuardedHeap heap =
        new GuardedHeap(ledger, new Quarantine(0, 1), memory, 16, new DamageSurvey(false));
    BlockType blockType = BlockType.memory("rehearsal", Ownership.PROGRAM);
    GuardedBlock block = heap.allocate(ledger.birth(blockType, 1), 1, 1, (evicted, faults) -> {});
    if (block == null) {
      throw new IllegalStateException("no native memory");
    }
    block.seal();
    ledger.admit(block);
    ledger.watch(block, heap);
    if (!block.equals(heap.find(block.address())) || !heap.free(block, ledger.here()).isEmpty()) {
      throw new IllegalStateException("a guarded block failed its test");
    }
  }
}

package dev.memwake.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.stack.Stacks;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class GuardedHeapTest {
  private static final int BUDGET = 100_000;
  private static final BlockType NATURE = BlockType.memory("test", Ownership.PROGRAM);

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.NONE));
  private final Quarantine quarantine = new Quarantine(BUDGET, 1000);
  private final GuardedHeap heap =
      new GuardedHeap(ledger, quarantine, NativeMemory.forLibrary(), 16, new DamageSurvey(false));
  private final List<GuardedBlock> evicted = new ArrayList<>();

  @Property(seed = "1", tries = 50)
  void everyAddressOfABlockAndItsGuardsFindsIt(
      @ForAll @Size(max = 40) List<@IntRange(max = 24) Integer> magnitudes) {
    List<GuardedBlock> blocks =
        magnitudes.stream().map(bits -> allocate((1L << bits) - 1)).toList();

    for (GuardedBlock block : blocks) {
      long start = block.address();
      long end = start + block.size();
      for (long address : new long[] {start - 16, start, (start + end) / 2, end, end + 15}) {
        assertThat(heap.find(address)).isSameAs(block);
      }
      assertThat(heap.find(start - 17)).isNotSameAs(block);
      assertThat(heap.find(end + 16)).isNotSameAs(block);
    }
    blocks.forEach(block -> heap.free(block, ledger.here()));
    quarantine.flush();
    assertThat(blocks).allMatch(block -> heap.find(block.address()) == null);
  }

  @Test
  void theQuarantineKeepsToItsBudgetAndEvictsOldestFirst() {
    List<GuardedBlock> freed = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      freed.add(allocate(968));
      heap.free(freed.get(i), ledger.here());
    }

    assertThat(evicted).isEqualTo(freed.subList(0, 500 - BUDGET / 1000));
  }

  @Test
  void tinyBlocksAreBoundedByCount() {
    for (int i = 0; i < 5000; i++) {
      heap.free(allocate(0), ledger.here());
    }

    assertThat(5000 - evicted.size()).isBetween(990, 1010);
  }

  private GuardedBlock allocate(long size) {
    GuardedBlock block =
        heap.allocate(ledger.birth(NATURE, size), size, 1, (gone, faults) -> evicted.add(gone));
    block.seal();
    ledger.admit(block);
    return block;
  }
}

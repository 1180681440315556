package dev.memwake.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stacks;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class BlockIndexTest {
  private static final BlockType TYPE = BlockType.memory("test", Ownership.PROGRAM);

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.NONE));
  private final BlockIndex<MemoryBlock> index = new BlockIndex<>();

  @Test
  void findsWhatASortedMapFindsForBlocksOfEverySize() {
    Random random = new Random(1);
    TreeMap<Long, MemoryBlock> model = new TreeMap<>();
    long next = 1L << 40;
    for (int i = 0; i < 5000; i++) {
      long size = 1 + random.nextLong(1L << random.nextInt(random.nextInt(10) == 0 ? 34 : 10));
      MemoryBlock block = new MemoryBlock(ledger.birth(TYPE, size), next);
      index.add(block);
      model.put(next, block);
      next += size + random.nextInt(3) * 8;
    }
    List<MemoryBlock> all = List.copyOf(model.values());
    for (MemoryBlock block : all) {
      if (random.nextBoolean()) {
        assertThat(List.of(index.remove(block), index.remove(block))).containsExactly(true, false);
        model.remove(block.address());
      }
    }

    for (MemoryBlock block : all) {
      for (long address : List.of(block.low() - 1, block.low(), block.high() - 1, block.high())) {
        var below = model.floorEntry(address);
        boolean inside = below != null && address < below.getValue().high();
        assertThat(index.find(address)).isSameAs(inside ? below.getValue() : null);
      }
    }
    Set<MemoryBlock> visited = new HashSet<>();
    index.forEach(block -> assertThat(visited.add(block)).isTrue());
    assertThat(visited).isEqualTo(new HashSet<>(model.values()));
  }
}

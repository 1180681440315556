package dev.memwake.internal.hot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import fixtures.Calls;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When a line goes without whole stacks, and when it gets them again. */
class HotLineTest {
  private static final BlockType TYPE = BlockType.memory("test", Ownership.PROGRAM);
  private static final int WARM_UP = 5000;

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.parse("fixtures")), true);
  private final TaggedCall call = new TaggedCall(ledger.hotLines(), Calls.class.getName(), "line");
  private final Supplier<Stack> atBirth = () -> call.atBirth(8);

  @Test
  void theFirstThousandsHaveWholeStacksAndThenOnlySamplesDo() {
    assertThat(walksIn(4000)).isEqualTo(4000);
    walksIn(WARM_UP);

    assertThat(walksIn(50_000)).isBetween(30, 300);
  }

  @Test
  void aHotBlockHasItsLineAndNoCaller() {
    walksIn(WARM_UP);
    Stack stack = hotBlock().origin().stack();

    assertThat(stack.site()).isEqualTo("fixtures.Calls.line");
    assertThat(stack.frames()).hasSize(1);
  }

  @Test
  void aLineWhoseBlocksOnlyPileUpNeverGrowsHot() {
    assertThat(Stream.generate(this::allocate).limit(3 * WARM_UP)).noneMatch(Entry::isHot);
  }

  @Test
  void aBlockThatOutlivesTheRestBringsWholeStacksBackUntilItIsReleased() {
    // So that the straggler is no rise, which would bring them back by itself.
    walksIn(WARM_UP);
    List.of(hotBlock(), hotBlock()).forEach(ledger::writeOff);
    walksIn(100_000);
    Entry straggler = hotBlock();
    walksIn(WARM_UP);
    assertThat(walksIn(1000)).isEqualTo(1000);

    ledger.release(straggler, ledger.here());
    assertThat(walksIn(1000)).isLessThan(50);
  }

  @Test
  void aBlockThatStaysForEverCostsOnlyAsManyWalksAsTheLineHadBlocks() {
    walksIn(WARM_UP);
    hotBlock();
    walksIn(20 * WARM_UP);

    assertThat(walksIn(1000)).isLessThan(50);
  }

  @Test
  void aBurstOfLeaksHasWholeStacksFromItsThirdBlock() {
    walksIn(2 * WARM_UP);

    assertThat(Stream.generate(this::allocate).limit(100).filter(Entry::isHot))
        .hasSizeLessThanOrEqualTo(2);
  }

  @Test
  void aFaultBringsWholeStacksBack() {
    walksIn(WARM_UP);
    Entry block = hotBlock();
    ledger.release(block, ledger.here());
    ledger.findings().report(Fault.doubleFree(block, ledger.here()));

    assertThat(walksIn(4000)).isEqualTo(4000);
  }

  @Test
  void aTagThatOneWalkContradictsIsNeverTrusted() {
    Calls.elsewhere(atBirth);

    assertThat(walksIn(3 * WARM_UP)).isEqualTo(3 * WARM_UP);
  }

  private Entry hotBlock() {
    Entry block = admit(Calls.seldom(atBirth));
    while (!block.isHot()) {
      ledger.writeOff(block);
      block = admit(Calls.seldom(atBirth));
    }
    return block;
  }

  private int walksIn(int lives) {
    int walks = 0;
    for (int i = 0; i < lives; i++) {
      Entry block = allocate();
      walks += block.origin().stack().wasWalked() ? 1 : 0;
      ledger.writeOff(block);
    }
    return walks;
  }

  private Entry allocate() {
    return admit(Calls.often(atBirth));
  }

  private Entry admit(Stack stack) {
    Entry block = new Entry(ledger.birth(TYPE, 8, 1, false, stack), 0);
    ledger.admit(block);
    return block;
  }
}

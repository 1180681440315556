package dev.memwake.internal.hot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import fixtures.Calls;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import vendor.Library;

/** A library's tagged call stands in for the sites that come through it. */
class LibraryLineTest {
  private static final BlockType TYPE = BlockType.memory("test", Ownership.PROGRAM);

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.parse("fixtures")), true);
  private final TaggedCall call =
      new TaggedCall(ledger.hotLines(), Library.class.getName(), "line");
  private final Supplier<Stack> atBirth = () -> call.atBirth(8);
  private final Supplier<Stack> throughTheLibrary = () -> Library.line(atBirth);

  @Test
  void theReleasesOfAllItsCallersMakeItHot() {
    assertThat(lives(2000, () -> Calls.often(throughTheLibrary))).allMatch(Stack::wasWalked);
    assertThat(lives(2000, () -> Calls.elsewhere(throughTheLibrary))).allMatch(Stack::wasWalked);
    lives(2000, () -> Calls.elsewhere(throughTheLibrary));

    assertThat(lives(1000, () -> Calls.often(throughTheLibrary)))
        .filteredOn(Stack::wasWalked)
        .hasSizeLessThan(50);
  }

  @Test
  void aHotBlockHasTheLibrarysLineAndNobodysCallers() {
    lives(6000, () -> Calls.often(throughTheLibrary));

    assertThat(lives(1000, () -> Calls.elsewhere(throughTheLibrary)))
        .allSatisfy(
            stack ->
                assertThat(stack.site())
                    .isEqualTo(
                        stack.wasWalked() ? "fixtures.Calls.elsewhere" : "vendor.Library.line"))
        .anyMatch(stack -> stack.frames().size() == 1);
  }

  @Test
  void aSizeThatItHasSeldomSeenIsWalked() {
    lives(6000, () -> Calls.often(throughTheLibrary));
    Supplier<Stack> larger = () -> Calls.elsewhere(() -> Library.line(() -> call.atBirth(4096)));

    assertThat(lives(100, larger)).allMatch(Stack::wasWalked);
    assertThat(lives(1000, larger)).filteredOn(Stack::wasWalked).hasSizeLessThan(100);
  }

  @Test
  void blocksThatPileUpBringTheWalksBackAndShareTheLine() {
    lives(10_000, () -> Calls.often(throughTheLibrary));

    List<Entry> kept =
        Stream.generate(() -> admit(Calls.elsewhere(throughTheLibrary))).limit(100).toList();

    assertThat(kept).filteredOn(Entry::isHot).hasSizeLessThanOrEqualTo(2);
    assertThat(kept).allMatch(block -> block.origin().line().startsWith("vendor.Library.line("));
  }

  @Test
  void onlyAFewOfItsBlocksLackTheirSiteAtOnceWhateverItHasSeenBefore() {
    for (int round = 0; round < 200; round++) {
      List<Entry> batch =
          Stream.generate(() -> admit(Calls.often(throughTheLibrary))).limit(100).toList();

      assertThat(batch).filteredOn(Entry::lacksSite).hasSizeLessThanOrEqualTo(16);
      batch.forEach(ledger::writeOff);
    }
    assertThat(lives(20_000, () -> Calls.often(throughTheLibrary)))
        .anyMatch(stack -> !stack.wasWalked());
  }

  @Test
  void aCallerThatOwnsItsBlocksExcusesNoOtherCallers() {
    ledger.stacks().rules().addWrapper(frame -> frame.getMethodName().equals("refill"));

    assertThat(lives(6000, () -> Calls.often(() -> Library.refill(atBirth))))
        .allMatch(stack -> stack.wasWalked() && stack.traits().wrapped());
    assertThat(Calls.often(throughTheLibrary).traits().wrapped()).isFalse();
  }

  private List<Stack> lives(int count, Supplier<Stack> birth) {
    List<Stack> stacks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Stack stack = birth.get();
      ledger.writeOff(admit(stack));
      stacks.add(stack);
    }
    return stacks;
  }

  private Entry admit(Stack stack) {
    Entry block = new Entry(ledger.birth(TYPE, 8, 1, false, stack), 0);
    ledger.admit(block);
    return block;
  }
}

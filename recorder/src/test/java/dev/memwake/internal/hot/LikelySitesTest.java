package dev.memwake.internal.hot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.LikelySites;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import fixtures.Calls;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import vendor.Library;

/** Which site a block counts under, if only a library's hot line is known of it. */
class LikelySitesTest {
  private static final BlockType TYPE = BlockType.memory("test", Ownership.PROGRAM);
  private static final String LOST = "lost";

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.parse("fixtures")), true);
  private final TaggedCall call =
      new TaggedCall(ledger.hotLines(), Library.class.getName(), "line");
  private final Supplier<Stack> walk =
      () -> Library.line(() -> call.learn(ledger.stacks().capture()));
  private final Stack one = Calls.often(walk);
  private final Stack other = Calls.elsewhere(walk);
  private final LikelySites sites = new LikelySites();
  private Stack lineOnly;

  @BeforeEach
  void heatTheLine() {
    do {
      lineOnly = Calls.often(() -> Library.line(() -> call.atBirth(8)));
      ledger.writeOff(admit(lineOnly, 8));
    } while (lineOnly.wasWalked());
  }

  @Test
  void theOneSiteWithItsFateAndSizeGetsIt() {
    Entry first = lose(lineOnly, 8);
    pause(5000);
    lose(one, 8);
    lose(other, 9);

    assertThat(sites.siteOf(first, LOST)).isEqualTo(one);
  }

  @Test
  void aSiteWithAnotherFateDoesNot() {
    Entry first = lose(lineOnly, 8);
    sites.add(admit(one, 8), "held");

    assertThat(sites.siteOf(first, LOST)).isNull();
  }

  @Test
  void aSiteWhoseSizesVaryTakesNoneThatIsFarLarger() {
    Entry small = lose(lineOnly, 8);
    Entry large = lose(lineOnly, 30_000);
    LongStream.of(100, 200, 300).forEach(size -> lose(one, size));

    assertThat(sites.siteOf(small, LOST)).isEqualTo(one);
    assertThat(sites.siteOf(large, LOST)).isNull();
  }

  @Test
  void aSiteTakesMoreThanItHasItselfOnlyFromTheSameBurst() {
    List<Entry> earlier = Stream.generate(() -> lose(lineOnly, 8)).limit(5).toList();
    pause(5000);
    List<Entry> burst = Stream.generate(() -> lose(lineOnly, 8)).limit(5).toList();
    lose(one, 8);

    assertThat(earlier).allMatch(block -> sites.siteOf(block, LOST) == null);
    assertThat(burst).allMatch(block -> one.equals(sites.siteOf(block, LOST)));
  }

  @Test
  void aSiteThatStoppedLongBeforeTakesNone() {
    LongStream.of(8, 8, 8, 8).forEach(size -> lose(one, size));
    pause(5000);

    assertThat(sites.siteOf(lose(lineOnly, 8), LOST)).isNull();
  }

  @Test
  void ofTwoSitesThatFitItGoesToTheOneThatWasAtWorkThen() {
    Entry ofABurst = lose(lineOnly, 8);
    LongStream.of(8, 8, 8, 8).forEach(size -> lose(one, size));
    pause(5000);
    Entry ofATrickle = lose(lineOnly, 8);
    for (int leak = 0; leak < 10; leak++) {
      pause(1000);
      lose(other, 8);
    }

    assertThat(sites.siteOf(ofABurst, LOST)).isEqualTo(one);
    assertThat(sites.siteOf(ofATrickle, LOST)).isEqualTo(other);
  }

  @Test
  void aBlockAmidABurstIsNotATricklesThatSpansIt() {
    lose(other, 8);
    pause(5000);
    lose(one, 8);
    Entry amid = lose(lineOnly, 8);
    lose(one, 8);
    pause(5000);
    lose(other, 8);

    assertThat(sites.siteOf(amid, LOST)).isEqualTo(one);
  }

  @Test
  void ifBothWereItStaysAtTheLibrarysLine() {
    Entry first = lose(lineOnly, 8);
    for (int leak = 0; leak < 10; leak++) {
      pause(1000);
      lose(leak % 2 == 0 ? one : other, 8);
    }

    assertThat(sites.candidatesFor(first, LOST)).containsExactlyInAnyOrder(one, other);
    assertThat(sites.siteOf(first, LOST)).isNull();
  }

  @Test
  void leaksThatAreRecordedOnTheWayGetTheirSitesOneByOne() {
    for (Stack site : List.of(one, other)) {
      Stream.of(lineOnly, site, site)
          .forEach(at -> ledger.reportLeak(admit(at, 8), Cause.COLLECTED, null, HeldBy.NOTHING));
      pause(5000);
    }
    List<Finding> findings = ledger.findings().all();
    LikelySites likely = LikelySites.among(findings);

    assertThat(findings)
        .map(finding -> likely.siteOf(finding.first()))
        .containsExactlyInAnyOrder(one, other, null, null);
  }

  private Entry lose(Stack at, long size) {
    Entry block = admit(at, size);
    sites.add(block, LOST);
    return block;
  }

  private void pause(int lives) {
    for (int life = 0; life < lives; life++) {
      ledger.writeOff(admit(lineOnly, 8));
    }
  }

  private Entry admit(Stack stack, long size) {
    Entry block = new Entry(ledger.birth(TYPE, size, 1, false, stack), 0);
    ledger.admit(block);
    return block;
  }
}

package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;

class LibraryLinesTest {
  private static final String LIBRARY = "org.lib.Memory.take";
  private static final String LINE = LIBRARY + "(Memory.java:7)";

  private final Finding unwalked = leak(LIBRARY, LINE + "\n" + Frames.NOT_TAKEN, HeldBy.NOTHING);

  @Test
  void aBlockCountsUnderTheOneSiteThatLeaksThroughItsLineAndKeepsItsOwnStack() {
    List<Finding> found = grouped(unwalked, walked("app.A.guilty", HeldBy.NOTHING));

    assertThat(found).map(Finding::site).containsExactly("app.A.guilty");
    assertThat(found.get(0).lines()).containsOnlyKeys("app.A.guilty(A.java:1)");
    assertThat(found.get(0).amount().blocks()).isEqualTo(2);
    assertThat(found.get(0).variants().get(1).allocated()).isEqualTo(unwalked.first().allocated());
  }

  @Test
  void itStaysAtTheLibrarysLineIfTwoSitesFit() {
    assertThat(
            grouped(
                unwalked, walked("app.A.one", HeldBy.NOTHING), walked("app.A.two", HeldBy.NOTHING)))
        .map(Finding::site)
        .containsExactlyInAnyOrder(LIBRARY, "app.A.one", "app.A.two");
  }

  @Test
  void itsSizeTellsTwoSitesApart() {
    Finding other = times(1, 9, walked("app.A.two", HeldBy.NOTHING));

    assertThat(grouped(unwalked, walked("app.A.one", HeldBy.NOTHING), other))
        .map(finding -> finding.site() + " " + finding.amount().blocks())
        .containsExactly("app.A.one 2", "app.A.two 1");
    assertThat(grouped(unwalked, other)).hasSize(2);
  }

  @Test
  void aSiteTakesNoMoreBlocksThanItHasItself() {
    assertThat(grouped(times(5, 8, unwalked), walked("app.A.once", HeldBy.NOTHING)))
        .map(Finding::site)
        .containsExactly(LIBRARY, "app.A.once");
  }

  @Test
  void itStaysThereIfTheSitesBlocksHaveAnotherHolder() {
    assertThat(grouped(unwalked, walked("app.A.guilty", HeldBy.parse("static app.A.cache"))))
        .map(Finding::site)
        .containsExactlyInAnyOrder(LIBRARY, "app.A.guilty");
  }

  @Test
  void itStaysThereIfTheLibraryLeaksWithNoCallerOfTheProgramsToo() {
    Finding librarysOwn = leak(LIBRARY, LINE + "\norg.lib.Loop.run(Loop.java:1)", HeldBy.NOTHING);

    assertThat(grouped(unwalked, librarysOwn, walked("app.A.guilty", HeldBy.NOTHING)))
        .map(finding -> finding.site() + " " + finding.amount().blocks())
        .containsExactly(LIBRARY + " 2", "app.A.guilty 1");
  }

  private static List<Finding> grouped(Finding... faults) {
    return Findings.grouped(LibraryLines.withSites(List.of(faults)));
  }

  private static Finding times(int blocks, int size, Finding leak) {
    Variant variant = leak.first().withTotals(new Amount(blocks, (long) blocks * size), blocks);
    return Finding.of(Kind.LEAK, "unsafe", leak.site(), null, false, variant);
  }

  private static Finding walked(String site, HeldBy holder) {
    return leak(site, LINE + "\n" + site + "(A.java:1)", holder);
  }

  private static Finding leak(String site, String stack, HeldBy holder) {
    var allocated = new Trace("main", Stack.parse(stack, site));
    var variant =
        new Variant(
            Cause.EXIT,
            new Amount(1, 8),
            1,
            null,
            allocated,
            Trace.NONE,
            Trace.NONE,
            Trace.NONE,
            holder,
            Example.NONE);
    return Finding.of(Kind.LEAK, "unsafe", site, null, false, variant);
  }
}

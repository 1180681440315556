package dev.memwake.internal.verdict;

import dev.memwake.format.State;
import dev.memwake.internal.ledger.Ledger;
import fixtures.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.Timer;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded programs with known truths, against the real search. Fifty share a ledger, so each has the
 * others for noise. For a longer run, set the system property {@code generated.programs}.
 */
class GeneratedProgramsTest {
  private static final int SITES_PER_LEDGER = 50;

  enum Point {
    EXIT,
    DUMP,
    SAMPLED,
    LATE_START
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("generated.programs", 600) / SITES_PER_LEDGER);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noCorrectSiteIsAccusedAndNoLeakIsCalledHarmless(int seed) {
    Point point = Point.values()[seed % Point.values().length];
    Timer timer = new Timer(true);
    try (Program program = new Program()) {
      if (point == Point.SAMPLED || point == Point.LATE_START) {
        program.ledger.gaps().noteMissedBlocks();
      }
      var setting =
          new GeneratedSite.Setting(
              program, timer, new ArrayList<>(), point == Point.SAMPLED, point == Point.LATE_START);
      Random random = new Random(seed);
      List<GeneratedSite> sites =
          IntStream.rangeClosed(1, SITES_PER_LEDGER)
              .mapToObj(line -> new GeneratedSite(setting, line, random))
              .toList();
      try {
        Service.whileHolding(setting.variable(), () -> runAndCheck(program, sites, point));
      } finally {
        sites.forEach(GeneratedSite::end);
      }
    } finally {
      timer.cancel();
    }
  }

  private static void runAndCheck(Program program, List<GeneratedSite> sites, Point point) {
    for (int second = 0; second < GeneratedSite.SECONDS; second++) {
      program.verdicts.tick();
      for (int step = 0; step < 80; step++) {
        for (GeneratedSite site : sites) {
          site.step(second, step);
        }
      }
    }
    program.verdicts.locals().note(program.ledger.origins().all().get(0), Ledger.thisThread());
    var verdicts = program.judge(point == Point.DUMP ? Program.DUMP : Program.EXIT);

    SoftAssertions softly = new SoftAssertions();
    for (GeneratedSite site : sites) {
      Map<Reason, Integer> reasons = verdicts.getOrDefault(site.stack.siteFrame(), Map.of());
      boolean isStillGrowing = site.life == GeneratedSite.Life.PILE && point == Point.DUMP;
      int accused =
          reasons.entrySet().stream()
              .filter(
                  each ->
                      isStillGrowing
                          ? each.getKey() == Reason.PILING_UP
                          : each.getKey().state() == State.LEAKED)
              .mapToInt(Map.Entry::getValue)
              .sum();
      softly.assertThat(accused).as("%s: %s: %s", point, site, reasons).isEqualTo(site.leaked());
      softly
          .assertThat(reasons.keySet())
          .as("%s: %s", point, site)
          .filteredOn(each -> each.state() == State.POSSIBLY_LEAKED)
          .isSubsetOf(
              site.life == GeneratedSite.Life.IN_FLIGHT ? Set.of(Reason.STALLED) : Set.of());
    }
    softly.assertThat(program.ledger.gaps().all()).isEmpty();
    softly.assertAll();
  }
}

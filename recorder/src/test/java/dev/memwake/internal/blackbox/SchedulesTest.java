package dev.memwake.internal.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Floors;
import dev.memwake.internal.blackbox.SiteLevels.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongToDoubleFunction;
import org.junit.jupiter.api.Test;

/** When the file is written and holders are searched for, on a simulated clock. */
class SchedulesTest {
  private static final Site SITE = new Site("app.Cache.load", "unsafe", false, true);
  private static final long SECOND = 1_000_000_000;
  private static final int DAY = 86_400;

  private final SiteLevels sites = new SiteLevels(10);
  private final List<Long> writes = new ArrayList<>();
  private final List<Long> searches = new ArrayList<>();

  @Test
  void aSteadyProcessGetsNoSearchAndFewWrites() {
    Random random = new Random(1);
    run(DAY, second -> 50e6 + random.nextInt(8000));

    assertThat(searches).hasSizeLessThanOrEqualTo(1);
    assertThat(writes.stream().filter(second -> second > DAY - 3600)).hasSize(4);
  }

  @Test
  void aTableThatIsSetUpOnceGetsNoSearch() {
    run(600, second -> second < 10 ? 0 : 500e6);

    assertThat(searches).isEmpty();
  }

  @Test
  void aGrowingSiteIsNeverFarAheadOfTheFileOrOfTheLastSearch() {
    run(3600 + 120, second -> 1e6 * Math.max(0, second - 3600));

    assertThat(writes.get(writes.size() - 1)).isGreaterThanOrEqualTo(3600 + 118);
    assertThat(searches.get(0)).isBetween(3601L, 3605L);
    assertThat(searches.get(searches.size() - 1)).isGreaterThan(3600 + 105);
    assertThat(searches).hasSizeLessThan(30);
  }

  @Test
  void aSlowLeakBesideALargeLevelIsSearchedLateInTheRun() {
    run(3 * DAY, second -> 20e9 + 10e6 * second / 3600);

    assertThat(searches.get(searches.size() - 1)).isGreaterThanOrEqualTo(3L * DAY - 1800);
    assertThat(searches).hasSizeLessThan(200);
  }

  @Test
  void weeksOfHistoryFitAFewKilobytes() {
    run(14 * DAY, second -> 1000.0 * second);

    String text = sites.history().get(0).floors();
    double[] floors = Floors.parse(text);
    assertThat(text).hasSizeLessThan(3000);
    assertThat(floors).isSorted().hasSizeGreaterThan(128).startsWith(0);
    assertThat(floors[floors.length - 1]).isBetween(0.99 * 14_000 * DAY, 14_000.0 * DAY);
  }

  private void run(long seconds, LongToDoubleFunction level) {
    WriteRule rule = new WriteRule();
    for (long second = 0; second <= seconds; second++) {
      sites.add(second, Map.of(SITE, level.applyAsDouble(second)));
      if (sites.needsSearch()) {
        assertThat(sites.beginSearch()).containsExactly(SITE);
        searches.add(second);
      }
      if (rule.isDue(second * SECOND, sites.ground(), 0)) {
        rule.noteWritten(second * SECOND, 0, sites.ground(), 0);
        writes.add(second);
      }
    }
  }
}

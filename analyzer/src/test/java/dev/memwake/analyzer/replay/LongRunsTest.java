package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.Floors;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.State;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Days of a service on a simulated clock, and runs that are killed. */
class LongRunsTest {
  private static final String SITE = "app.Sessions.open";
  private static final HeldBy HOLDER = new HeldBy(List.of("static app.Sessions.OPEN"));
  private static final int HOUR = 3600;
  private static final int DAY = 24 * HOUR;
  private static final int BLOCK = 1 << 19;

  private final Floors floors = new Floors();
  private final Deque<FakeLedger.Block> blocks = new ArrayDeque<>();
  private FakeLedger ledger = new FakeLedger();
  private boolean collected;
  private int origin = -1;

  /**
   * The hour of the cycle at the start, its height, and the hours of events that the file keeps.
   */
  static Stream<Arguments> days() {
    return Stream.of(0, 3, 6, 9, 12, 15, 18, 21)
        .flatMap(
            hour ->
                Stream.of(
                    Arguments.of(hour, 100e6, 72, false),
                    Arguments.of(hour, 1000e6, 72, false),
                    Arguments.of(hour, 400e6, 5, false),
                    Arguments.of(hour, 400e6, 5, true)));
  }

  @ParameterizedTest
  @MethodSource("days")
  void tenMegabytesAnHourAreFoundUnderADailyCycle(int hour, double height, int kept, boolean gc) {
    collected = gc;
    run(3 * DAY, 60, kept * HOUR, time -> cycle(time + hour * HOUR, height) + 10e6 * time / HOUR);

    Analysis analysis = kill(3 * HOUR);

    assertThat(analysis.findings()).extracting(Finding::site).containsExactly(SITE);
    assertThat(analysis.findings().get(0).variants().get(0).heldBy()).isEqualTo(HOLDER);
  }

  @ParameterizedTest
  @MethodSource("days")
  void theCycleAloneIsClean(int hour, double height, int kept, boolean gc) {
    collected = gc;
    run(3 * DAY, 60, kept * HOUR, time -> cycle(time + hour * HOUR, height));

    assertThat(ledger.exit().verdict()).isEqualTo(Verdict.CLEAN);
  }

  @ParameterizedTest
  @ValueSource(ints = {30, 40, 50, 60, 70})
  void oneJumpUnderTheCycleIsNoGrowth(int atHour) {
    run(3 * DAY, 60, 3 * DAY, time -> cycle(time, 100e6) + (time > atHour * HOUR ? 300e6 : 0));

    assertThat(ledger.exit().findings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFloodInTheLastMinutesOfDaysIsFound(boolean gc) {
    collected = gc;
    run(2 * DAY, 2, 2 * DAY, time -> 50e6 + 2e6 * Math.max(0, time - (2 * DAY - 300)));

    assertThat(kill(10).findings()).extracting(Finding::site).containsExactly(SITE);
  }

  @Test
  void aCacheThatFilledUpAfterTheLastSearchIsNoGrowth() {
    collected = true;
    run(100, 1, 100, time -> 5e6 * Math.min(time, 80));

    assertThat(kill(21).findings()).isEmpty();
  }

  @Test
  void aKilledRunSaysHowNearItWasAndWhatFilledIt() {
    run(4, 1, 4, time -> 100 * BLOCK);

    Analysis analysis = kill(1);

    assertThat(analysis.runs()).extracting(Run::ending).containsExactly(Run.Ending.KILLED);
    assertThat(analysis.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(analysis.gaps())
        .extracting(Gap::message)
        .singleElement()
        .asString()
        .contains("did not exit in order", "95% of its limit of 1000.0 MiB")
        .endsWith(SITE + ", with 50.0 MiB, held by static app.Sessions.OPEN.");
  }

  @Test
  void aKilledRunGetsNoAdviceThatNeedsTheProcess() {
    origin = ledger.origin(SITE, State.LIVE, true);
    run(60, 1, 60, time -> 5e6 * time);

    assertThat(String.join(" ", kill(0).notes())).contains("may be garbage").doesNotContain("jcmd");
  }

  @Test
  void sinceJudgesTheLastPartAlone() {
    ledger = new FakeLedger(DAY - 2 * HOUR);
    ledger.fault(1, Kind.DOUBLE_FREE, "release", "app.Early.free", "app.Early.free", 1);
    ledger.at(1);
    ledger.endChunk();
    run(
        DAY,
        60,
        DAY,
        time -> (time < HOUR ? 900e6 : 500e6) + 8e6 * Math.max(0, time - DAY + 2 * HOUR) / HOUR);

    Analysis analysis = ledger.exit();

    assertThat(analysis.findings()).extracting(Finding::site).containsExactly(SITE);
    assertThat(analysis.duration()).isEqualTo(Duration.ofHours(2));
    assertThat(analysis.peak().amount().bytes()).isLessThan(520_000_000);
  }

  private static double cycle(double time, double height) {
    return 50e6 + height * (1 - Math.cos(2 * Math.PI * time / DAY)) / 2;
  }

  /** The events before the last so many seconds are lost, as they are from a file that is full. */
  private void run(int seconds, int step, int kept, DoubleUnaryOperator bytes) {
    if (origin < 0) {
      origin = ledger.origin(SITE, State.LIVE, collected);
      ledger.judge(origin, collected ? State.REACHABLE : State.LIVE, HOLDER);
    }
    for (int time = step; time <= seconds; time += step) {
      ledger.at(time);
      long wanted = Math.round(bytes.applyAsDouble(time) / BLOCK);
      while (blocks.size() < wanted) {
        blocks.push(ledger.allocate(origin, BLOCK));
      }
      while (blocks.size() > wanted) {
        ledger.free(blocks.pop());
      }
      floors.add(time, (double) wanted * BLOCK);
      if (time == seconds - kept) {
        ledger.openChunk();
      }
    }
    ledger.history(SITE, floors);
  }

  private Analysis kill(long secondsAfterSearch) {
    ledger.interim =
        new Event.Interim(secondsAfterSearch * FakeLedger.SECOND, 950 << 20, 1000 << 20);
    return ledger.dump();
  }
}

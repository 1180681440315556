package dev.memwake.internal.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.OriginStats;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrendTest {
  private final Ledger ledger = new Ledger(new Stacks(10, Packages.NONE));
  private final Stack line = ledger.stacks().capture();
  private final List<Entry> live = new ArrayList<>();

  @Test
  void survivorsFromAllThroughALifeOfReleasesPileUp() {
    for (int request = 0; request < 60; request++) {
      allocate(1);
      if (request % 20 != 10) {
        release(live.size() - 1);
      }
    }
    assertThat(live).hasSize(3);
    assertThat(trend()).isEqualTo(Trend.PILING_UP);
  }

  @Test
  void aFinalCleanUpThatForgetsSomeIsNoTurnover() {
    allocate(1000);
    for (int index = 999; index >= 0; index--) {
      if (index % 10 != 0) {
        release(index);
      }
    }
    assertThat(trend()).isEqualTo(Trend.PILING_UP);
  }

  @Test
  void oneLongLivedSiblingExcusesNoPile() {
    allocate(1);
    for (int request = 0; request < 500; request++) {
      allocate(2);
      release(live.size() - 1);
    }
    release(0);
    allocate(1);
    assertThat(trend()).isEqualTo(Trend.PILING_UP);
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 200, 20_000})
  void aCacheThatEvictsAtRandomTurnsOverFromItsFirstEvictions(int evictions) {
    Random random = new Random(evictions);
    allocate(200);
    for (int miss = 0; miss < evictions; miss++) {
      release(random.nextInt(live.size()));
      allocate(1);
    }
    assertThat(trend()).isEqualTo(Trend.TURNING_OVER);
  }

  @Test
  void theFirstBlocksAreCapacityIfTheyAreUsedAndOneInFlightExcusesNone() {
    allocate(100);
    for (int request = 0; request < 500; request++) {
      allocate(1);
      release(100);
    }
    allocate(1);
    ledger.origins().tick();
    allocate(1);
    assertThat(trend()).isEqualTo(Trend.UNKNOWN);

    live.get(7).noteUse();
    assertThat(trend()).isEqualTo(Trend.CAPACITY);
  }

  @Test
  void theNewestAreInFlightUnlessTheyAreFarMoreThanEverWere() {
    allocate(10);
    for (int request = 0; request < 1000; request++) {
      release(0);
      allocate(1);
    }
    allocate(50);
    assertThat(trend()).isEqualTo(Trend.TURNING_OVER);

    allocate(500);
    assertThat(trend()).isEqualTo(Trend.STALLED);
  }

  @Test
  void aFewLongPollsDoNotHideASteadyLeak() {
    Deque<Entry> polls = new ArrayDeque<>();
    for (int request = 0; request < 10_000; request++) {
      allocate(1);
      if (request % 50 == 1) {
        polls.add(live.remove(live.size() - 1));
      } else if (request % 10 != 0) {
        release(live.size() - 1);
      }
      if (polls.size() > 60) {
        ledger.release(polls.remove(), Trace.onThisThread(line));
      }
    }
    assertThat(trend()).isEqualTo(Trend.PILING_UP);
  }

  @Test
  void aBacklogThatIsBeingWorkedOffTurnsOverAndOneWarmUpReleaseDoesNot() {
    allocate(1);
    release(0);
    allocate(500);
    assertThat(trend()).isEqualTo(Trend.UNKNOWN);

    release(0);
    assertThat(trend()).isEqualTo(Trend.TURNING_OVER);
  }

  @Test
  void aCountThatKeepsUpWithTheClockPilesUpEvenIfItsBlocksAreUsed() {
    for (int second = 0; second < 5; second++) {
      allocate(10);
      ledger.origins().tick();
      live.get(0).noteUse();
    }
    assertThat(trend()).isEqualTo(Trend.PILING_UP);
  }

  @Test
  void aTableThatFillsEverMoreSlowlyAndIsUsedIsCapacity() {
    for (int blocks : new int[] {40, 10, 4, 3, 2, 1}) {
      allocate(blocks);
      ledger.origins().tick();
    }
    assertThat(trend()).isEqualTo(Trend.PILING_UP);

    live.get(0).noteUse();
    assertThat(trend()).isEqualTo(Trend.CAPACITY);
  }

  @Test
  void blocksThatStoppedBeingMadeAreCapacityOnlyIfTheyWereUsedAfterwards() {
    allocate(100);
    live.get(0).noteUse();
    ledger.origins().tick();
    ledger.origins().tick();
    assertThat(trend()).isEqualTo(Trend.UNKNOWN);

    live.get(0).noteUse();
    assertThat(trend()).isEqualTo(Trend.CAPACITY);

    allocate(100);
    assertThat(trend()).isEqualTo(Trend.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource({
    "16, 1, false",
    "17, 1, true",
    "2, 128, false",
    "3, 128, true",
    "12, 2, false",
    "18, 2, true"
  })
  void aSampleIsManyOnlyIfAFewCouldHardlyHaveGivenIt(int samples, float weight, boolean many) {
    for (int index = 0; index < samples; index++) {
      live.add(
          new Entry(
              ledger.birth(BlockType.memory("test", Ownership.PROGRAM), 8, weight, true, line), 0));
    }
    assertThat(Trend.isMany(live)).isEqualTo(many);
  }

  private void allocate(int blocks) {
    for (int index = 0; index < blocks; index++) {
      live.add(
          new Entry(
              ledger.birth(BlockType.memory("test", Ownership.PROGRAM), 8, 1, false, line), 0));
      ledger.admit(live.get(live.size() - 1));
    }
  }

  private void release(int index) {
    ledger.release(live.remove(index), Trace.onThisThread(line));
  }

  private Trend trend() {
    return Trend.of(live, OriginStats.of(ledger.origins().all()));
  }
}

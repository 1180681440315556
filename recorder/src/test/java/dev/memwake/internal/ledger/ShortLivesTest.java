package dev.memwake.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Packages;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import fixtures.Calls;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A hot line's blocks go without events, and nothing that is counted is lost by that. */
class ShortLivesTest {
  private static final BlockType TYPE = BlockType.memory("test", Ownership.PROGRAM);
  private static final int WARM_UP = 4096;

  private final Ledger ledger = new Ledger(new Stacks(100, Packages.parse("fixtures")), true);
  private final Stack hot = Calls.often(ledger.stacks()::capture).withHeat();
  private final Stack cold = Calls.elsewhere(ledger.stacks()::capture);
  private final Queue<String> events = new ConcurrentLinkedQueue<>();

  @BeforeEach
  void warmUp() {
    IntStream.range(0, WARM_UP).forEach(unused -> ledger.writeOff(admit(hot, 1)));
    ledger.writeTo(
        new Journal() {
          @Override
          public void born(Entry entry, Origin origin, long census) {
            note("born", entry, census);
          }

          @Override
          public void released(Entry entry, Origin origin, long census) {
            note("released", entry, census);
          }

          @Override
          public void moved(Entry entry, Origin from, Origin to, long census) {
            note("moved", entry, census);
          }
        });
  }

  @Test
  void onlyColdAndLargeBlocksHaveEventsFromTheirBirth() {
    ledger.writeOff(admit(hot, 8));
    ledger.writeOff(admit(cold, 9));
    ledger.writeOff(admit(hot, 1 << 20));

    assertThat(events).containsExactly("born 9", "released 9", "born 1048576", "released 1048576");
  }

  @Test
  void aSurvivorIsHandedOutOnceAndThenHasItsFree() {
    Entry survivor = admit(hot, 8);
    Origin origin = survivor.origin();

    assertThat(origin.sample(Long.MAX_VALUE).survivors()).isEmpty();
    assertThat(origin.sample(0).survivors()).containsExactly(survivor);
    assertThat(origin.sample(0).survivors()).isEmpty();
    ledger.writeOff(survivor);
    assertThat(events).containsExactly("released 8");
  }

  @Test
  void aYoungBlockThatIsSettledGetsItsBirthFirst() {
    Entry block = admit(hot, 8);

    ledger.settle(block, Fate.REPORTED_LEAK);
    ledger.writeOff(block);

    assertThat(events).containsExactly("born 8", "moved 8", "released 8");
    assertThat(ledger.origins().takeCensus().allocated().blocks()).isEqualTo(WARM_UP + 1);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void eachCensusHasTheExactTotalsPeakAndSurvivors(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Entry> live = new ArrayList<>();
    Set<Entry> listed = new HashSet<>();
    long allocated = WARM_UP;
    long peak = 1;
    for (int step = 1; step <= 5000; step++) {
      if (live.size() > random.nextInt(60)) {
        ledger.writeOff(live.remove(random.nextInt(live.size())));
      } else {
        live.add(admit(random.nextInt(4) == 0 ? cold : hot, random.nextInt(1000)));
        allocated += live.get(live.size() - 1).size();
        peak = Math.max(peak, live.stream().mapToLong(Entry::size).sum());
      }
      if (step % 250 == 0) {
        Origins.Census census = ledger.origins().takeCensus();
        census.tallies().forEach(tally -> listed.addAll(tally.survivors()));

        assertThat(census.allocated().bytes()).isEqualTo(allocated);
        assertThat(peakOf(census)).isEqualTo(peak);
        assertThat(live)
            .allMatch(block -> !block.origin().defersEvents() || listed.contains(block));
      }
    }
  }

  @Test
  void aPeakStartsAgainFromWhatIsLive() {
    admit(hot, 10);
    ledger.writeOff(admit(hot, 1000));

    ledger.origins().restartPeak();
    ledger.writeOff(admit(hot, 5));

    assertThat(peakOf(ledger.origins().takeCensus())).isEqualTo(15);
  }

  @Test
  void aPeakThatComesAfterItsCensusIsKeptForTheNext() {
    Origins.Census census = ledger.origins().takeCensus();
    ledger.writeOff(admit(hot, 1000));

    ledger.origins().restartPeak(census);

    assertThat(peakOf(ledger.origins().takeCensus())).isEqualTo(1000);
  }

  @Test
  void threadsShareOnePeakAndNoId() throws InterruptedException {
    Queue<Long> ids = new ConcurrentLinkedQueue<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      threads.add(new Thread(() -> churnThenKeepTen(ids)));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }

    Origins.Census census = ledger.origins().takeCensus();
    assertThat(new HashSet<>(ids)).hasSize(4 * 20_000);
    assertThat(census.allocated().blocks()).isEqualTo(WARM_UP + 4 * 20_010);
    assertThat(peakOf(census)).isEqualTo(4 * 10 * 100);
    assertThat(ledger.liveEntries()).isEqualTo(4 * 10);
  }

  @Test
  void aCheckpointComesBeforeEveryLaterBirthOfAFlood() {
    for (int i = 1; i < 50_000; i++) {
      long checkpoint = i % 1000 == 0 ? ledger.lastId() : 0;
      Entry block = admit(hot, 8);
      ledger.writeOff(block);
      if (block.id() <= checkpoint) {
        throw new AssertionError(block.id() + " is not after " + checkpoint);
      }
    }
    assertThat(ledger.lastId()).isGreaterThanOrEqualTo(WARM_UP + 49_999);
  }

  private void churnThenKeepTen(Queue<Long> ids) {
    for (int i = 0; i < 20_000; i++) {
      Entry block = admit(hot, 100);
      ids.add(block.id());
      ledger.writeOff(block);
    }
    IntStream.range(0, 10).forEach(unused -> admit(hot, 100));
  }

  private static double peakOf(Origins.Census census) {
    return census.tallies().stream().mapToDouble(tally -> tally.atPeak().bytes()).sum();
  }

  private void note(String step, Entry entry, long census) {
    if (census != Journal.NO_EVENT) {
      events.add(step + " " + entry.size());
    }
  }

  private Entry admit(Stack stack, long size) {
    Entry block = new Entry(ledger.birth(TYPE, size, 1, false, stack), 0);
    ledger.admit(block);
    return block;
  }
}

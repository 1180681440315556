package dev.memwake.internal.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.stack.Stack;
import fixtures.Service;
import fixtures.Service.Page;
import fixtures.Shop;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Blocks that were made in one burst, so that only their holder and their number tell. */
class JudgeTest {
  private final Program program = new Program();
  private final Service service = new Service();

  @BeforeEach
  void plantTheRoot() {
    Service.ALL.add(service);
  }

  @AfterEach
  void end() {
    program.close();
  }

  @ParameterizedTest
  @CsvSource({
    "orders, 16, TOO_FEW, TOO_FEW",
    "orders, 17, LEFT_IN_NUMBERS, HELD",
    "spooledUploads, 17, LEFT_IN_NUMBERS, HELD",
    "outputBufferPool, 17, KNOWN_POOL, KNOWN_POOL",
    "freeList, 1, KNOWN_POOL, KNOWN_POOL"
  })
  void aBurstIsALeakIfItIsManyAndItsHolderIsNoPool(
      String field, int blocks, Reason atExit, Reason before) throws ReflectiveOperationException {
    Service.class.getField(field).set(service, pages(blocks));

    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(atExit, blocks));
    assertThat(program.reasons(Program.DUMP)).isEqualTo(Map.of(before, blocks));
  }

  @Test
  void aLeakThatIsBeingRecordedAsTheExitBeginsCountsOnce() {
    Stack line = program.line(1);
    Entry recorded = program.allocate(line);
    program.allocate(line);
    program.ledger.findings().report(Fault.leak(recorded, Cause.COLLECTED, null, HeldBy.NOTHING));
    program.ledger.freeze();

    assertThat(program.verdicts.survey(Program.EXIT).leaks())
        .map(leak -> leak.totals().blocks())
        .containsExactly(1L);
  }

  @Test
  void aLeakThatTheCollectorFoundJustBeforeADumpCountsOnce() {
    Entry block = program.allocate(program.line(1));
    program.ledger.watch(block, new Object());
    System.gc();

    assertThat(program.verdicts.survey(Program.DUMP).leaks()).isEmpty();
    program.ledger.reportOrphans();
    assertThat(program.ledger.findings().all())
        .map(leak -> leak.totals().blocks())
        .containsExactly(1L);
  }

  @Test
  void aChainIsNamedByAnyFieldThatLeadsToIt() {
    List<Page> pages = pages(20);
    IntStream.range(1, 20).forEach(index -> pages.get(index - 1).next = pages.get(index));
    Service.first = pages.get(0);
    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.LEFT_IN_NUMBERS, 20));

    Service.first = null;
    Service.firstFree = pages.get(0);
    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.KNOWN_POOL, 20));
    Service.firstFree = null;
  }

  @Test
  void aCacheThatEachCallerFillsOnceTurnsOverAllTheSame() {
    Deque<Page> cache = new ArrayDeque<>();
    Deque<Entry> entries = new ArrayDeque<>();
    service.orders = cache;
    for (int caller = 1; caller <= 200; caller++) {
      var frames =
          List.of(
              new StackTraceElement("fixtures.Made", "up", "Made.java", 1),
              new StackTraceElement("fixtures.Made", "call", "Made.java", caller));
      entries.add(program.allocate(program.ledger.stacks().ofMalloc(frames)));
      cache.add(new Page(entries.getLast().address()));
      if (cache.size() > 30) {
        cache.remove();
        program.release(entries.remove());
      }
    }

    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.TURNING_OVER, 30));
  }

  @Test
  void whateverWrapsEachBlockTheProgramsCollectionIsOnePile() {
    List<Object> pile = new ArrayList<>(pages(9));
    pages(9).forEach(page -> pile.add(new javax.management.Attribute("wrapped", List.of(page))));
    service.orders = pile;

    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.LEFT_IN_NUMBERS, 18));
  }

  @Test
  void aStoppedLoopExcusesItsHandlersBlocksAndNotAllThatTheyLeadTo() {
    var loop = new ThreadPoolExecutor(1, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    List<Entry> blocks = Stream.generate(() -> program.allocate(program.line(1))).limit(2).toList();
    loop.getQueue().add(new Page(blocks.get(0).address()));
    service.orders = new Shop.Link(new Shop(), null);
    ((Shop) ((Shop.Link) service.orders).value()).one = new Page(blocks.get(1).address());
    loop.getQueue().add(new FutureTask<>(() -> {}, service));

    assertThat(program.verdicts.inUseBy(loop, blocks)).containsExactly(blocks.get(0));
  }

  @Test
  void aCheckedTestAnswersForEvenOne() {
    service.orders = pages(1);

    assertThat(program.reasons(VerdictPoint.endOfTest(Duration.ZERO, List.of(), List.of())))
        .isEqualTo(Map.of(Reason.LEFT_BY_TEST, 1));
  }

  @Test
  void tasksWaitTheirTurnInAQueueButNotInATimer() {
    var executor = new ThreadPoolExecutor(1, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    List<Page> pages = pages(40);
    executor.getQueue().addAll(pages);
    service.orders = executor;
    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.IN_USE, 40));

    var timer = new ScheduledThreadPoolExecutor(1);
    pages.forEach(page -> timer.scheduleAtFixedRate(page, 1, 1, TimeUnit.HOURS));
    service.orders = timer;
    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.LEFT_IN_NUMBERS, 40));
    timer.shutdownNow();
  }

  @Test
  void eachConnectionIsAHolderOfItsOwn() throws IOException {
    try (Selector selector = Selector.open()) {
      service.orders = selector;
      List<Pipe> pipes = new ArrayList<>();
      for (Page page : pages(20)) {
        pipes.add(Pipe.open());
        pipes.get(pipes.size() - 1).source().configureBlocking(false).register(selector, 0, page);
      }
      assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.IN_USE, 20));

      Service handler = new Service();
      handler.orders = pages(30);
      selector
          .keys()
          .iterator()
          .next()
          .attach(List.of(handler, selector.keys().iterator().next().attachment()));
      assertThat(program.reasons(Program.EXIT))
          .containsEntry(Reason.IN_USE, 20)
          .containsEntry(Reason.LEFT_IN_NUMBERS, 30);
      for (Pipe pipe : pipes) {
        pipe.source().close();
        pipe.sink().close();
      }
    }
  }

  @Test
  void blocksThatAreWrittenAfterTheirSiteHasStoppedAreCapacity() {
    List<Page> pages = pages(100);
    service.orders = pages;
    program.verdicts.tick();
    program.verdicts.tick();
    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.LEFT_IN_NUMBERS, 100));

    Program.write(pages.get(2).address, 7);
    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.STILL_USED, 100));
  }

  @Test
  void aPileIsNoLeakIfTheSearchMayHaveMissedItsCleaners() {
    service.orders = pages(20);
    service.leaked = IntStream.range(0, 100_000).mapToObj(Optional::of).toList();
    program.allocate(program.line(1));

    assertThat(program.reasons(Program.EXIT.within(Duration.ZERO)))
        .isEqualTo(Map.of(Reason.CLEANERS_UNSEEN, 20, Reason.NOT_SEARCHED, 1));
    assertThat(program.ledger.gaps().all()).map(Gap::code).containsExactly("search-cut-short");
  }

  private List<Page> pages(int count) {
    return new ArrayList<>(
        Stream.generate(() -> new Page(program.allocate(program.line(1)).address()))
            .limit(count)
            .toList());
  }
}

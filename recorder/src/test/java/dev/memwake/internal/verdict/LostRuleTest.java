package dev.memwake.internal.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.State;
import dev.memwake.internal.ledger.Entry;
import fixtures.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Blocks that no field holds, with real threads that may have them in a variable. */
class LostRuleTest {
  private final Program program = new Program();
  private final Semaphore parked = new Semaphore(0);
  private final CountDownLatch over = new CountDownLatch(1);
  private final List<Thread> threads = new ArrayList<>();

  @AfterEach
  void end() throws InterruptedException {
    over.countDown();
    for (Thread thread : threads) {
      thread.join();
    }
    program.close();
  }

  @Test
  void oneSearchProvesNothingLostAndTwoDo() {
    program.allocate(program.line(1));

    assertThat(program.verdicts.glanceAt(origin -> true))
        .map(Ruling::reason)
        .containsExactly(Reason.NOT_CONFIRMED);
    assertThat(program.reasons(Program.DUMP)).isEqualTo(Map.of(Reason.LOST, 1));
  }

  @Test
  void aThreadThatIsStillInTheSiteHasOnlyItsNewestBlock() {
    start(
        () ->
            Worker.handle(
                () -> {
                  IntStream.range(0, 5).forEach(request -> allocateInWorker());
                  park();
                }));

    assertThat(program.reasons(Program.EXIT))
        .isEqualTo(Map.of(Reason.LOST, 4, Reason.IN_VARIABLE, 1));
  }

  @ParameterizedTest
  @CsvSource({"0, IN_VARIABLE", "20, LOST"})
  void aCallerMayHaveABlockUnlessItsSiblingsNeverLeftTheSite(int siblings, Reason reason) {
    start(
        () ->
            Worker.serve(
                () -> {
                  for (int request = 0; request <= siblings; request++) {
                    boolean releases = request > 0;
                    Worker.handle(
                        () -> {
                          Entry block = allocateInWorker();
                          if (releases) {
                            program.release(block);
                          }
                        });
                  }
                  park();
                }));

    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(reason, 1));
  }

  @Test
  void eachBusyThreadMayHaveABatchAsLargeAsWasReleasedBefore() {
    for (int worker = 0; worker < 3; worker++) {
      start(
          () ->
              Worker.handle(
                  () -> {
                    for (int batch = 0; batch < 3; batch++) {
                      List<Entry> blocks =
                          Stream.generate(this::allocateInWorker).limit(10).toList();
                      if (batch < 2) {
                        blocks.forEach(program::release);
                      }
                    }
                    park();
                  }));
    }

    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.IN_VARIABLE, 30));
  }

  @Test
  void eachFrameOfARecursionMayHaveABlock() {
    start(() -> descend(50));

    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.IN_VARIABLE, 50));
  }

  @Test
  void asManyAreInUseAsThreadsAreWhereSiblingsWereReleased() {
    for (int consumer = 0; consumer < 3; consumer++) {
      Entry earlier = program.allocate(program.line(1));
      start(
          () ->
              Worker.consume(
                  () -> {
                    program.release(earlier);
                    park();
                  }));
    }
    IntStream.range(0, 5).forEach(job -> program.allocate(program.line(1)));

    assertThat(program.reasons(Program.EXIT))
        .isEqualTo(Map.of(Reason.LOST, 2, Reason.IN_VARIABLE, 3));
  }

  @Test
  void aRunningTaskMayHaveBeenGivenTheFirstBlockOfALine() {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    pool.execute(() -> Worker.consume(this::park));
    pool.shutdown();
    parked.acquireUninterruptibly();
    program.allocate(program.line(1));
    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.MAYBE_IN_VARIABLE, 1));

    program.allocate(program.line(1));
    assertThat(program.reasons(Program.EXIT)).isEqualTo(Map.of(Reason.LOST, 2));
  }

  @Test
  void lostBlocksDoNotVouchForEachOtherAndAStaleCopyHidesNone() {
    program.ledger.gaps().noteMissedBlocks();
    long previous = 0;
    for (int node = 0; node < 10; node++) {
      long address = program.allocate(program.line(1)).address();
      Program.write(address, previous);
      previous = address;
      if (node == 1) {
        Program.write(program.untracked(8), address);
      }
    }

    assertThat(program.reasons(Program.DUMP)).isEqualTo(Map.of(Reason.LOST, 10));
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0, IN_NATIVE_MEMORY",
    "1, 24, IN_NATIVE_MEMORY",
    "5, 40, LOST",
    "10, 40, IN_NATIVE_MEMORY"
  })
  void aPointerDeepIntoABlockHoldsItOnlyIfThereAreMany(int blocks, int offset, Reason reason) {
    program.ledger.gaps().noteMissedBlocks();
    for (int block = 0; block < blocks; block++) {
      Program.write(program.untracked(8), program.allocate(program.line(1)).address() + offset);
    }

    assertThat(program.reasons(Program.DUMP)).isEqualTo(Map.of(reason, blocks));
  }

  @Test
  void afterAMissedStepNothingOlderIsALeak() {
    program.allocate(program.line(1));
    program.ledger.gaps().noteMissedStep();

    assertThat(program.reasons(Program.EXIT).keySet())
        .noneMatch(reason -> reason.state() == State.LEAKED);
  }

  private void descend(int levels) {
    Worker.handle(
        () -> {
          allocateInWorker();
          if (levels == 1) {
            park();
          } else {
            descend(levels - 1);
          }
        });
  }

  private Entry allocateInWorker() {
    return program.allocate(program.ledger.stacks().capture());
  }

  /** Returns once the thread has parked. */
  private void start(Runnable work) {
    Thread thread = new Thread(work);
    threads.add(thread);
    thread.start();
    parked.acquireUninterruptibly();
  }

  private void park() {
    parked.release();
    try {
      over.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}

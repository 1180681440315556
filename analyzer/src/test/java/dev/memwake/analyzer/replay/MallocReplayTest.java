package dev.memwake.analyzer.replay;

import static dev.memwake.analyzer.replay.FakeLedger.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.NativeStack;
import dev.memwake.format.Packages;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Frees that async-profiler did not record never become growth. */
class MallocReplayTest {
  private static final NativeStack LIBRARY =
      new NativeStack(0, List.of("open(libdb.so)"), List.of("a.A.open(A.java:1)"));
  private static final NativeStack COMPILER =
      new NativeStack(
          1, List.of("os::malloc(libjvm.so)", "nmethod::new_nmethod(libjvm.so)"), List.of());

  private final Replay replay = new Replay(Packages.NONE);

  @Test
  void libraryGrowsButTheJvmsWarmUpDoesNot() {
    replay.free(0, 1);
    chunk(1, 0, LIBRARY, COMPILER);
    Analysis analysis = replay.finish(false);

    assertThat(analysis.findings()).extracting(Finding::site).containsExactly("a.A.open");
    assertThat(analysis.live())
        .extracting(LiveSite::site)
        .containsExactly("a.A.open", "nmethod::new_nmethod");
  }

  @Test
  void oneObjectThatMallocsInTwoOfItsLibrarysMethodsIsOneGrowth() {
    replay.free(0, 1);
    chunk(1, 0, underStream(0, "<init>", 4), underStream(1, "write", 5));

    assertThat(replay.finish(false).findings())
        .extracting(Finding::site)
        .containsExactly("a.A.pack");
  }

  @Test
  void samplesAreScaledToEstimates() {
    replay.free(0, 1);
    replay.accept(new Event.MallocInterval(500_000));
    chunk(1, 0, LIBRARY);

    Finding growth = replay.finish(false).findings().get(0);

    assertThat(growth.amount()).isEqualTo(new Amount(50_000, 50_000_000));
    assertThat(growth.estimated()).isTrue();
  }

  @Test
  void recordingWithoutFreesIsInconclusive() {
    chunk(1, 0, LIBRARY);

    assertThat(replay.finish(false).verdict()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void blocksFromBeforeAHoleAreLeftOut() {
    replay.free(0, 1);
    chunk(1, 0, LIBRARY);
    chunk(1, 60, LIBRARY);
    Analysis analysis = replay.finish(false);

    assertThat(analysis.gaps()).extracting(Gap::code).containsExactly("not-contiguous");
    assertThat(analysis.live().get(0).amount().blocks()).isEqualTo(100);
  }

  @Test
  void freeInOneJvmLeavesTheSameAddressInAnotherLive() {
    chunk(1, 0, LIBRARY);
    replay.free(0, 8);
    chunk(2, 0);

    assertThat(replay.finish(false).live().get(0).amount().blocks()).isEqualTo(100);
  }

  private static NativeStack underStream(int id, String method, int line) {
    return new NativeStack(
        id,
        List.of("?(libzip.so)"),
        List.of(
            "zip.Zip.call(Native Method)",
            "zip.Stream." + method + "(Stream.java:9)",
            "a.A.pack(A.java:" + line + ")"));
  }

  /** Ten seconds in which each stack keeps a hundred blocks. */
  private void chunk(long pid, long startSeconds, NativeStack... stacks) {
    long start = startSeconds * SECOND;
    replay.accept(new Event.Jvm(pid, 0));
    for (int i = 0; i < 100; i++) {
      long time = start + i * SECOND / 10;
      for (NativeStack stack : stacks) {
        replay.malloc(time, time + 8 + stack.id(), 1000, stack);
      }
    }
    replay.endChunk(new ChunkSpan("a.jfr", start, start + 10 * SECOND, true));
  }
}
